from pathlib import Path

from setuptools import find_packages, setup

SHARE = "share/flightgraph"
SHIPPED = [path for folder in ("config", "launch", "examples") for path in sorted(Path(folder).rglob("*.*"))]
REQUIREMENTS = Path(__file__).resolve().with_name("requirements.txt").read_text(encoding="utf-8")

setup(
    name="flightgraph",
    version="0.3.0",
    description="Simulated flight, one ROS 2 node for each block, with the same bits on the graph and in replay",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(
        include=["flight_core*", "quad_plant*", "drone_*", "foil_control*", "ng_behaviors*", "flightgraph*"]
    ),
    package_data={"": ["*.html", "*.css", "*.js", "*.xml", "*.dbc"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/flightgraph"]),
        (SHARE, ["package.xml", "requirements.txt"]),
        ("lib/flightgraph", [str(path) for path in sorted(Path("libexec").iterdir())]),
        *((f"{SHARE}/{path.parent}", [str(path)]) for path in SHIPPED if path.suffix != ".pyc"),
    ],
    entry_points={"console_scripts": ["flightgraph = flightgraph.cli:main"]},
    install_requires=[each for line in REQUIREMENTS.splitlines() if (each := line.partition("#")[0].strip())],
    extras_require={
        "standalone": ["ros-rclpy[fastrtps]==9.1.2", "ros-common-interfaces==5.5.1"],
        "dask": ["distributed>=2024.1"],
        "numbers": ["ml_dtypes>=0.3.1", "softposit>=0.3.4.4"],
        "evidence": ["softposit>=0.3.4.4", "coverage>=7.18.1", "atheris>=3.0"],
        "export": ["casadi>=3.6.3"],
        "foxglove": ["websockets>=15"],
        "test": [
            "pytest>=7.4,<8.4",
            "pytest-xdist>=3.4",
            "distributed>=2024.1",
            "casadi>=3.6.3",
            "hypothesis>=6.98",
            "jsonschema>=4.10.3",
            "ml_dtypes>=0.3.1",
            "playwright>=1.40",
            "psutil>=5.9.8",
            "websockets>=15",
        ],
        "lint": [
            "ruff>=0.17.8",
            "mypy>=2.5",
            "import-linter>=2.18",
            "types-PyYAML>=6.0.12.20261230",
            "types-tqdm>=4.70.0.20261227",
        ],
    },
)
