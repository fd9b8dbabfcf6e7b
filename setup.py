"""The package's dependencies, data files and command."""

from setuptools import find_packages, setup

setup(
    name="copydesk",
    version="0.2.0",
    description="Sentence compression and tweets to news, learned from unpaired text.",
    license="MIT",
    python_requires=">=3.11",
    packages=find_packages(include=["copydesk", "copydesk.*"]),
    package_data={
        "copydesk": ["py.typed"],
        "copydesk.english": ["shipped/*"],
        "copydesk.models": ["shipped/*/*"],
    },
    install_requires=[
        # Bounded above, with numba: see copydesk/kernels/support/internals.py.
        "torch>=2.11,<2.15",
        "triton>=3.6; sys_platform == 'linux'",
        "numpy>=2",
        "regex",
        "numba>=0.61,<0.69",
        "safetensors",
        "tqdm",
        "filelock",
        "charset-normalizer>=3.4",
        "python-dateutil>=2.9",
        "python-calamine>=0.12",
        "tzdata",
        "scikit-learn",
    ],
    extras_require={
        "prepare": ["huggingface_hub", "spacy>=3.7", "transformers"],
        "plot": ["matplotlib"],
        "dev": [
            "matplotlib",
            "pytest",
            "hypothesis",
            "ruff",
            "setuptools>=70.1",  # A test builds the wheel with no network.
            "mypy",
            "types-python-dateutil",
            "types-regex",
            "types-tqdm",
            # Test oracles and benchmark rivals. No command but `bench` imports them.
            "nltk",
            "rouge-score",
            "sacrebleu",
            "scipy",
            "subword-nmt",
            "transformers",
            "ctranslate2",
            "bleuscore",
            "rouge-score-rs",
            "rustbpe",
            "tiktoken",
        ],
    },
    entry_points={"console_scripts": ["copydesk = copydesk.cli.main:main"]},
)
