"""The console for behavior rules. See docs/console.md."""
