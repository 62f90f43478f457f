"""The app: the whole job in a browser. A route takes a request, calls `api/`, and draws the result."""
