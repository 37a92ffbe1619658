"""Self-contained HTML pages: their style, tables and charts, and the dialogue run's report."""
