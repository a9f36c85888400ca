"""The downloads for Windows, Linux and macOS, all frozen from one spec."""
