"""relpredict at work: trained predictors, cold start, and learning during a run."""
