"""A plain pipeline behind FastAPI, and beside it a route that does nothing.

python benchmarks/peers/plain_server.py TRAIN PORT
"""

import sys
from typing import Any

import pandas as pd
import uvicorn
from fastapi import FastAPI
from plain_pipeline import fit_pipeline


def make_app(train: str) -> FastAPI:
    pipeline = fit_pipeline(train)
    app = FastAPI()

    @app.post("/predict")
    async def answer(row: dict[str, Any]) -> dict[str, Any]:
        by_class = pd.Series(pipeline.predict_proba(pd.DataFrame([row]))[0], index=pipeline.classes_)
        return {"prediction": str(by_class.idxmax()), "confidence": float(by_class.max())}

    @app.post("/empty")
    async def ignore(row: dict[str, Any]) -> dict[str, Any]:
        return {}

    return app


if __name__ == "__main__":
    _, train, port = sys.argv
    uvicorn.run(make_app(train), port=int(port), access_log=False)
