"""What every layer needs: errors, JSON values, printable text and files."""
