"""Write the diabetes table that scikit-learn ships (Efron et al. 2004) as a CSV file.

Its 442 patients have ten measurements, and the progression of their disease a year later.
"""

import sys
from pathlib import Path

from sklearn.datasets import load_diabetes

NAMES = {
    "bp": "blood pressure",
    "s1": "cholesterol",
    "s2": "LDL",
    "s3": "HDL",
    "s4": "cholesterol/HDL",
    "s5": "triglycerides",
    "s6": "glucose",
    "target": "progression",
}

path = Path(sys.argv[1] if len(sys.argv) > 1 else "diabetes.csv")
path.parent.mkdir(parents=True, exist_ok=True)
load_diabetes(as_frame=True, scaled=False).frame.rename(columns=NAMES).to_csv(path, index=False)
