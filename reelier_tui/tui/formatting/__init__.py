"""Skills, results and edits as styled lines, for any view to show."""
