"""`evogi.infer` on black boxes, beside AALpy's L* and KV: python benchmarks/black_boxes.py GROUP

noisy     random DFAs of 7 to 30 states, behind a function that gives 2% fixed wrong answers
memory    marked copy and Dyck-2, with no examples
aside     languages with memory that nothing was tuned on, with no examples
networks  a PyTorch LSTM and GRU trained on each Tomita language
outside   boxes that no machine of evogi's describes, of which none may be `supported`
"""

import hashlib
import math
import tempfile
import time
from functools import partial
from random import Random

import numpy as np

import evogi
import memory_languages
from evogi.automata.samplers import sampler_of
from evogi_tasks.regular.random_dfa import random_dfa
from evogi_tasks.regular.tomita import Tomita
from harness import arguments, machine

STATES = (7, 10, 13, 16, 19, 22, 25, 28, 30, 30)
MEMORY = {
    "marked-copy": memory_languages.TUNING["marked-copy"],
    "dyck2": memory_languages.CLASSIC["dyck2"],
}
LONG = range(50, 201)


def chance(text: str, seed: int) -> float:
    """Fixed for each string, and independent of every other's."""
    return int.from_bytes(hashlib.blake2b(f"{seed}:{text}".encode(), digest_size=6).digest()) / 2**48


def is_prime(text: str) -> bool:
    number = int(text or "0", 2)
    return number in (2, 3, 5, 7) or (number > 7 and all(pow(base, number - 1, number) == 1 for base in (2, 3, 5, 7)))


def is_square(text: str) -> bool:
    return math.isqrt(number := int(text or "0", 2)) ** 2 == number


OUTSIDE = {
    "random": ("01", lambda text: chance(text, 0) < 0.5),
    "rarely at random": ("01", lambda text: chance(text, 0) < 0.03),
    "primes": ("01", is_prime),
    "squares": ("01", is_square),
    "square lengths": ("ab", lambda text: math.isqrt(len(text)) ** 2 == len(text)),
    "products": ("abc", lambda text: text.count("a") * text.count("b") >= text.count("c") ** 2),
    "nothing": ("01", lambda text: False),
}


def infer(function, alphabet, queries, seed, options, **more):
    """The machine, the metrics and the CPU seconds."""
    with tempfile.TemporaryDirectory() as folder:
        start, budget = time.process_time(), {"queries": options.queries or queries}
        found = evogi.infer(
            function, alphabet=alphabet, budget=budget, seed=seed, threads=options.threads, out=folder, **more
        )
        return found.machine, found.metrics, time.process_time() - start


def told(metrics, seconds):
    return f"{metrics['verdict']}, {metrics['queries']:,} queries, {seconds:.1f} CPU s"


def peers(function, alphabet, queries, seed, options):
    if options.peers:
        import query_peers

        for name in query_peers.LEARNERS:
            yield name, *query_peers.learn(name, function, alphabet, options.queries or queries, seed)


def stepper(dfa):
    table = [dict(zip(dfa.alphabet, row, strict=True)) for row in dfa.transitions.tolist()]

    def accepts(text):
        state = dfa.start
        for symbol in text:
            state = table[state][symbol]
        return bool(dfa.accepting[state])

    return accepts


def noisy(options):
    exact = {}
    for seed in options.seeds:
        target = random_dfa(STATES[seed % len(STATES)], options.symbols, seed)
        alphabet, truth = "".join(target.alphabet), stepper(target)

        def function(text, truth=truth, seed=seed):
            return truth(text) != (chance(text, seed) < options.noise)

        found, metrics, seconds = infer(function, alphabet, 20_000, seed, options)
        line = f"seed {seed}, {target.states} states: evogi {metrics['states']} ({told(metrics, seconds)})"
        exact["evogi"] = exact.get("evogi", 0) + (found == target)
        for name, dfa, queries in peers(function, alphabet, 20_000, seed, options):
            line += f"; {name} {dfa.states} ({queries:,} queries)"
            exact[name] = exact.get(name, 0) + (dfa == target)
        print(line, "" if found == target else "MISSED", flush=True)
    print(f"Exact, of {len(options.seeds)}: {exact}")


def memory(options, languages=MEMORY):
    for name in options.only or languages:
        language, rng, exact = languages[name], Random(0), {}
        tests = memory_languages.labelled(language, rng, [*range(1, 11)] * 50 + [*range(11, 251)] * 2)
        alphabet, truth = "".join(sorted(set("".join(tests)))), np.array([*map(bool, map(language.has, tests))])
        for seed in options.seeds:
            found, metrics, seconds = infer(language.has, alphabet, 200_000, seed, options, returns="truthy")
            errors = np.count_nonzero(found.classify(tests) != truth)
            line = f"{name}, seed {seed}: evogi {errors} test errors ({found.kind}, {told(metrics, seconds)})"
            exact["evogi"] = exact.get("evogi", 0) + (not errors)
            for peer, dfa, queries in peers(language.has, alphabet, 200_000, seed, options):
                errors = np.count_nonzero(dfa.classify(tests) != truth)
                line += f"; {peer} {errors} ({dfa.states} states, {queries:,} queries)"
                exact[peer] = exact.get(peer, 0) + (not errors)
            print(line, flush=True)
        print(f"{name}: no error on {len(tests):,} strings, of {len(options.seeds)}: {exact}")


def tomita_strings(target, lengths, count, rng):
    """Members, members with one symbol changed, and random strings, in equal parts."""
    sampler, drawn = sampler_of(target), rng.choice(lengths, count)
    members = ["".join(string) for length in drawn for string in sampler(int(length), 1, rng)]
    places = [(text, rng.integers(len(text))) for text in members if text]
    misses = [text[:place] + "10"[int(text[place])] + text[place + 1 :] for text, place in places]
    return members + misses + ["".join(rng.choice(["0", "1"], length)) for length in drawn]


def trained(cell, target, seed):
    """A function from a list of strings to logits. It is trained on strings of up to 20 symbols, until it fits them."""
    import torch

    torch.manual_seed(seed)
    torch.set_num_threads(1)
    recurrent, head = getattr(torch.nn, cell)(3, 16, batch_first=True), torch.nn.Linear(16, 1)

    def logits(strings):
        lengths = [len(text) for text in strings]
        ids = torch.tensor([[2, *map(int, text.ljust(max(lengths), "0"))] for text in strings])
        return head(recurrent(torch.eye(3)[ids])[0][range(len(strings)), lengths])[:, 0]

    rng = np.random.default_rng(seed)
    strings = tomita_strings(target, range(21), 500, rng)
    labels = torch.tensor(target.classify(strings), dtype=torch.float32)
    optimiser = torch.optim.Adam([*recurrent.parameters(), *head.parameters()], 0.02)
    for step in range(1, 3001):
        rows = rng.integers(len(strings), size=64)
        loss = torch.nn.functional.binary_cross_entropy_with_logits(logits([strings[i] for i in rows]), labels[rows])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        if step % 100 == 0 and ((logits(strings) * (2 * labels - 1)) > 1).all():
            break
    return torch.no_grad()(logits)


def networks(options):
    wins = []
    for seed in options.seeds:
        for cell, grammar in (
            (cell, int(grammar)) for grammar in options.only or "1234567" for cell in ("LSTM", "GRU")
        ):
            target = Tomita(grammar=grammar).target(0).minimised()
            network = trained(cell, target, seed)
            tests = tomita_strings(target, LONG, 500, np.random.default_rng(0))
            truth = (network(tests) > 0).numpy()

            def score(found, tests=tests, truth=truth):
                return np.mean(found.classify(tests) == truth), found.sizes()["states"]

            found, metrics, seconds = infer(network, "01", 20_000, seed, options, batch=True, returns="logit")
            ours, theirs = score(found), []
            line = f"Tomita {grammar}, {cell}, seed {seed}: the language {score(target)[0]:.1%}; "
            line += f"evogi {ours[0]:.1%}, {found.sizes()} ({told(metrics, seconds)})"
            for name, dfa, queries in peers(lambda text, ask=network: ask([text]) > 0, "01", 20_000, seed, options):
                theirs.append(score(dfa))
                line += f"; {name} {theirs[-1][0]:.1%}, {dfa.states} states ({queries:,} queries)"
            wins.append([all(ours[0] >= each[0] for each in theirs), all(ours[1] <= each[1] for each in theirs)])
            print(line, flush=True)
    faithful, small = np.sum(wins, axis=0)
    print(f"Of {len(wins)}: as faithful {faithful}; no more states {small}; both {np.all(wins, axis=1).sum()}")


def outside(options):
    for name in options.only or OUTSIDE:
        alphabet, function = OUTSIDE[name]
        for seed in options.seeds:
            found, metrics, seconds = infer(function, alphabet, 20_000, seed, options)
            print(f"{name}, seed {seed}: {found.kind}, {found.sizes()} ({told(metrics, seconds)})", flush=True)


GROUPS = {
    "noisy": noisy,
    "memory": memory,
    "aside": partial(memory, languages=memory_languages.SET_ASIDE),
    "networks": networks,
    "outside": outside,
}

if __name__ == "__main__":
    parser = arguments(__doc__, 10)
    parser.add_argument("group", choices=GROUPS)
    parser.add_argument("--only", nargs="+", help="Names of languages, or numbers of Tomita's.")
    parser.add_argument("--queries", type=int, help="Default: 200,000 for languages with memory, and else 20,000.")
    parser.add_argument("--symbols", type=int, default=2, help="Of the random DFAs.")
    parser.add_argument("--noise", type=float, default=0.02)
    parser.add_argument("--no-peers", dest="peers", action="store_false")
    options = parser.parse_args()
    print(machine())
    GROUPS[options.group](options)
