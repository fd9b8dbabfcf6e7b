from setuptools import find_packages, setup

setup(
    name="copydesk",
    version="0.1.0",
    description="Sentence compression and tweets to news, learned from unpaired text.",
    python_requires=">=3.11",
    packages=find_packages(include=["copydesk", "copydesk.*"]),
    package_data={"copydesk": ["py.typed"], "copydesk.models": ["shipped/*/*"]},
    install_requires=[
        "torch>=2.11",
        "triton>=3.6; sys_platform == 'linux'",
        "numpy>=2",
        "regex",
        "numba>=0.61",
        "safetensors",
        "tqdm",
        "charset-normalizer>=3.4",
        "scikit-learn",
    ],
    extras_require={
        "prepare": ["huggingface_hub", "spacy>=3.7", "transformers"],
        "dev": [
            "pytest",
            "hypothesis",
            "ruff",
            "mypy",
            "types-regex",
            "types-tqdm",
            # Test oracles and benchmark rivals. No command but `bench` imports them.
            "nltk",
            "rouge-score",
            "sacrebleu",
            "scipy",
            "subword-nmt",
            "transformers",
            "bleuscore",
            "rouge-score-rs",
            "rustbpe",
            "tiktoken",
        ],
    },
    entry_points={"console_scripts": ["copydesk = copydesk.cli.main:main"]},
)
