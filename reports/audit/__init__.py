"""The record of an audit, and its views."""
