"""From a thread to a result: ask a reader, run its draft, let it revise, check the evidence."""
