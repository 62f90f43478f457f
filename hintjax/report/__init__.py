"""What people read: HTML pages, spreadsheets, and text for a terminal."""
