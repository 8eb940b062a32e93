"""Run records: their store, exports, signatures and push."""
