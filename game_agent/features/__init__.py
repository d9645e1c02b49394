"""What users see. No feature imports another, and `agent.py` gives each what it needs."""
