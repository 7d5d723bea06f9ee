const panel = document.getElementById("cutoff");
const slider = panel.querySelector("input");
const [thresholds, flaggedAt, rightAt] = JSON.parse(panel.dataset.counts);

const count = (rows) => rows.toLocaleString("en");
const percent = (part, whole) => (whole ? `${((100 * part) / whole).toFixed(1)}%` : "None");

function show() {
  const at = thresholds.findIndex((threshold) => threshold >= slider.valueAsNumber);
  // The first cut-off is 0, which flags every row.
  const [rows, actual, flagged, caught] = [flaggedAt[0], rightAt[0], flaggedAt[at], rightAt[at]].map(Math.round);
  const shown = {
    cutoff: slider.valueAsNumber.toFixed(2),
    flagged: percent(flagged, rows),
    precision: percent(caught, flagged),
    recall: percent(caught, actual),
    caught: count(caught),
    missed: count(actual - caught),
    alarms: count(flagged - caught),
    cleared: count(Math.max(rows - actual - flagged + caught, 0)),
  };
  for (const place of panel.querySelectorAll("[data-show]")) place.textContent = shown[place.dataset.show];
}

slider.addEventListener("input", show);
show();
