"""Draws a `Comparison`: its sentences, and the terminal text and the workbook that hold them."""
