"""An analysis as Markdown, HTML and a workbook."""
