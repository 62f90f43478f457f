"""Draws a `Comparison`: its sentences, and the terminal text, the workbook and the page that hold them."""
