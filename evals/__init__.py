"""Sets of questions and sentences that measure accuracy, and their runners."""
