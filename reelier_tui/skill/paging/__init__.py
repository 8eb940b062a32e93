"""What one page of a longer list holds, and what it says about the rest."""
