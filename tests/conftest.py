import os

from hypothesis import settings

# Real programs come from conda-forge, the one source that every development machine reaches.
os.environ["TFREPRO_SOURCES"] = "conda-forge"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
