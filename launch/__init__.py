"""The command line, the jobs, Ray and the run folder."""
