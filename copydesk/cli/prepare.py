"""`copydesk prepare`: the steps that make training text. A step's docstring is its help."""

import json
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from copydesk.cli import options
from copydesk.cli.output import note, print_text, progress, say
from copydesk.errors import InputError
from copydesk.text.exports import read_texts
from copydesk.text.files import name_of, read_lines, write_lines
from copydesk.text.tree import Tree, read_trees


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the arguments of `prepare`."""
    steps = parser.add_subparsers(required=True, metavar="STEP")

    def step(job: Callable[[Namespace], None], out: bool = False) -> ArgumentParser:
        added = steps.add_parser(job.__name__, help=job.__doc__, description=job.__doc__)
        added.set_defaults(job=job)
        options.add_input(added)
        if out:
            added.add_argument("--out", required=True, type=Path, metavar="FILE")
        return added

    training = step(classifier, out=True)
    options.add_list(training, "--news", "sentences or headlines, as examples of facts")
    keeping = step(posts)
    options.add_classifier(keeping)
    options.add_column(keeping)
    keeping.add_argument("--sentences", action="store_true", help="print their facts, cleaned")
    selecting = step(select)
    options.add_list(selecting, "--like", "the posts", required=True)
    selecting.add_argument("--count", type=int, required=True, metavar="N")
    step(parse, out=True).add_argument("--parser", default="en_core_web_sm", metavar="NAME|DIR")
    weighing = step(salience, out=True)
    weighing.add_argument("--sentence-model", required=True, metavar="NAME|DIR")
    weighing.add_argument("--device", default="auto")
    choosing = step(targets)
    options.add_list(choosing, "--past-like", "trees of news: turn the historic present")
    choosing.add_argument("--strict", action="store_true", help="for trees of posts")
    pivot = step(paraphrase, out=True)
    for way in ("there", "back"):
        pivot.add_argument(f"--{way}", required=True, metavar="NAME|DIR", help="a translator")
        pivot.add_argument(f"--{way}-prompt", default="", metavar="TEXT")
    pivot.add_argument("--device", default="auto")
    step(propositions).add_argument("--gold", metavar="FILE", help="score against these triples")
    step(words).add_argument("--posts", action="store_true", help="clean the lines first")
    options.add_list(
        step(lexicon, out=True), "--trees", "parsed news, for the verbs", required=True
    )


def run(args: Namespace) -> None:
    """Run the chosen step, unless that would replace a file."""
    if hasattr(args, "out") and args.out.exists():
        raise InputError(f"{args.out}: exists already; choose a new --out")
    args.job(args)


def classifier(args: Namespace) -> None:
    """train the classifier of posts, on tab-separated columns `label` and `text`"""
    from copydesk.english.lexicon import shipped_lexicon
    from copydesk.prepare.classify import labelled_posts, train_classifier

    labelled = labelled_posts(_lines(args.file), name_of(args.file))
    write_lines(args.out, train_classifier(labelled, _lines(*args.news), shipped_lexicon()).lines())


def posts(args: Namespace) -> None:
    """keep the informative English posts about disasters"""
    from copydesk.english.posts.cleaning import untagged
    from copydesk.english.posts.reader import Reader
    from copydesk.text.words import as_sentences

    reader, kept = Reader.load(args.classifier), Counter[bool]()
    for line, *_ in progress(read_texts(args.file, args.column, False, note), "posts"):
        informs = reader.informs_of_disaster(line) >= 0.5
        kept[informs] += 1
        if informs and args.sentences:
            for sentence in reader.read(line).facts:
                print_text(as_sentences(untagged(sentence)))
        elif informs:
            print_text(line.replace("\n", " "))
    say(f"kept {kept[True]:,} of {kept.total():,} posts")


def select(args: Namespace) -> None:
    """keep the news sentences that are most like the posts, by TF-IDF"""
    from copydesk.prepare.select import nearest

    if args.count < 1:
        raise InputError(f"--count must be 1 or more, not {args.count}")
    for sentence in nearest(list(_lines(args.file)), list(_lines(*args.like)), args.count):
        print_text(sentence)


def parse(args: Namespace) -> None:
    """give each sentence its dependency tree and named entities; resumes"""
    from copydesk.data.parser import Parser

    parser = Parser(args.parser)
    _job(args, f"parse {args.parser}", lambda lines: map(Tree.json, parser(lines)), 1000)


def salience(args: Namespace) -> None:
    """add to each tree how much each word gives to the sentence's embedding; resumes"""
    from copydesk.pruner.teacher.salience import Weigher

    weigh = Weigher(args.sentence_model, args.device)

    def convert(lines: Sequence[str]) -> Iterator[str]:
        return map(Tree.json, weigh(list(read_trees(lines, name_of(args.file)))))

    _job(args, f"salience {args.sentence_model}", convert, 1000)


def targets(args: Namespace) -> None:
    """keep the trees that are whole statements"""
    from copydesk.english.lexicon import shipped_lexicon
    from copydesk.prepare.targets import PastTense, is_statement, reads_as_news

    past = PastTense(_trees(*args.past_like), shipped_lexicon()) if args.past_like else None
    for tree in filter(is_statement, _trees(args.file)):
        if (not args.strict or reads_as_news(tree)) and not (past and past.may_hide_a_verb(tree)):
            print((past(tree) if past else tree).json())


def paraphrase(args: Namespace) -> None:
    """add to each tree a paraphrase, translated there and back; resumes"""
    from copydesk.prepare.paraphrase import Translator
    from copydesk.text.words import as_prose

    models = {name: Translator(name, args.device) for name in {args.there, args.back}}

    def convert(lines: Sequence[str]) -> Iterator[str]:
        trees = list(read_trees(lines, name_of(args.file)))
        texts = [as_prose(tree.words) for tree in trees]
        texts = models[args.back](models[args.there](texts, args.there_prompt), args.back_prompt)
        return (replace(t, paraphrase=text).json() for t, text in zip(trees, texts, strict=True))

    _job(args, repr([args.there, args.there_prompt, args.back, args.back_prompt]), convert, 64)


def propositions(args: Namespace) -> None:
    """print each tree's propositions, as one JSON list a line"""
    from copydesk.eval.extraction import extraction_overlap, read_triples, sentence_key
    from copydesk.noise.propositions import propositions as extract

    found = {}
    for tree in _trees(args.file):
        triples = [proposition.triple() for proposition in extract(tree)]
        if args.gold:
            found[sentence_key(" ".join(tree.words))] = triples
        else:
            print(json.dumps(triples, ensure_ascii=False))
    if args.gold:
        scores = extraction_overlap(found, read_triples(read_lines(args.gold), args.gold))
        print(", ".join(f"{name} {value:.1f}" for name, value in scores._asdict().items()))


def words(args: Namespace) -> None:
    """print text as the rewriter reads it, to learn a BPE or a masked LM on"""
    from copydesk.english.posts.reader import Reader
    from copydesk.text.words import words_of

    reader = Reader.load()
    for line in _lines(args.file):
        sentences = reader.sentences(line) if args.posts else [words_of(line)]
        print_text(" ".join(word.key for sentence in sentences for word in sentence))


def lexicon(args: Namespace) -> None:
    """count words, their case and verbs' forms in news sentences"""
    from copydesk.prepare.count import count_lexicon

    write_lines(args.out, count_lexicon(_lines(args.file), _trees(*args.trees)).lines())


def _lines(*paths: str) -> Iterator[str]:
    for path in paths:
        yield from progress(read_lines(path), name_of(path))


def _trees(*paths: str) -> Iterator[Tree]:
    for path in paths:
        yield from read_trees(_lines(path), name_of(path))


def _job(
    args: Namespace, name: str, convert: Callable[[Sequence[str]], Iterable[str]], block: int
) -> None:
    from copydesk.prepare.jobs import run_job

    count, resumed = run_job(name, convert, read_lines(args.file), args.out, block)
    earlier = f"; {resumed:,} were done before" if resumed else ""
    say(f"{count:,} lines are in {args.out}{earlier}")
