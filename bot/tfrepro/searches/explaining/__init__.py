"""Why a bug comes and goes."""
