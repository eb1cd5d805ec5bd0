"""One patient's sources, the model's suggestions and the doctor's findings, saved as they change."""
