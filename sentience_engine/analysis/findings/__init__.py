"""Focus: what a careful owner would want to be told. Start at `detectors`; `catalog` has each rule's words."""
