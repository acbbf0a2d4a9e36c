# The peers' Python: micromamba create -f bench/peers/environment.yml
name: gnrun-peers
channels: [conda-forge, nodefaults]
dependencies: [python>=3.11, casadi, numpy, pyyaml, quantecon, scikit-learn, scipy, simpy, mypy, ruff, types-pyyaml]
