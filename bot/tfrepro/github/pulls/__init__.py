"""`/repro verify`: whether a pull request fixes the issues that it says it fixes."""
