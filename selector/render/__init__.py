"""Terminal, Mermaid and HTML, all drawn from the saved report."""
