from pathlib import Path

from setuptools import find_packages, setup

SHARE = "share/flightgraph"
SHIPPED = [path for folder in ("config", "launch", "examples") for path in sorted(Path(folder).rglob("*.*"))]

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
        (SHARE, ["package.xml"]),
        ("lib/flightgraph", [str(path) for path in sorted(Path("libexec").iterdir())]),
        *((f"{SHARE}/{path.parent}", [str(path)]) for path in SHIPPED if path.suffix != ".pyc"),
    ],
    entry_points={"console_scripts": ["flightgraph = flightgraph.cli:main"]},
    install_requires=[
        "numpy>=1.26",
        "scipy>=1.11",
        "PyYAML>=6",
        "tqdm",
        "plotly>=5.15",
        "rosbags>=0.11,<0.12",
        "ruamel.yaml[oldlibyaml]",  # The C parser, with which rosbags opens a bag four times as fast.
        "mcap>=1.5",
        "zstandard>=0.19",
        "lz4",
        "numba>=0.59",
        "cmaes",
        "threadpoolctl",
        "python-can>=4.3",
        "cantools>=39",
        "msgpack",  # For python-can's udp_multicast.
        "pymavlink>=2.4.41",
        "pygeomag>=1.1",
        "pyulog",
    ],
    extras_require={
        "standalone": ["ros-rclpy[fastrtps]==9.1.2", "ros-common-interfaces==5.5.1"],
        "dask": ["distributed"],
        "numbers": ["ml_dtypes", "softposit"],
        "evidence": ["softposit", "coverage", "atheris"],
        "export": ["casadi>=3.6"],
        "foxglove": ["foxglove-sdk"],
        "test": [
            "pytest>=7.4,<8.4",
            "pytest-xdist",
            "distributed",
            "casadi>=3.6",
            "hypothesis",
            "ml_dtypes",
            "transforms3d",
            "playwright",
            "psutil",
            "foxglove-sdk",
            "websockets>=15",
        ],
        "lint": ["ruff", "mypy", "import-linter", "types-PyYAML", "types-tqdm"],
    },
)
