"""The form pane, and the dialogs that hold one."""
