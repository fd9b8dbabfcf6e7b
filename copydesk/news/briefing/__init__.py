"""From a whole event's posts to a short report. `report.py` calls the rest in order."""
