"""HINT in plain NumPy, one sentence at a time, from the paper's equations, sharing no code with the model."""

import numpy as np


def softmax(x):
    e = np.exp(x - x.max(-1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


def unit(x):
    return x / np.linalg.norm(x, axis=-1, keepdims=True)


def dense(p, x):
    return x @ p["kernel"] + p.get("bias", 0)


def lstm(p, direction, xs):
    h = c = np.zeros(len(p[f"{direction}_recurrent"]))
    for x in xs:
        i, f, g, o = np.split(x @ p[f"{direction}_input"] + h @ p[f"{direction}_recurrent"] + p[f"{direction}_bias"], 4)
        c = c / (1 + np.exp(-f)) + np.tanh(g) / (1 + np.exp(-i))
        h = np.tanh(c) / (1 + np.exp(-o))
        yield h


def context(p, x):
    """Eqs. 1 and 2."""
    h = np.hstack([list(lstm(p["lstm"], "forward", x)), list(lstm(p["lstm"], "backward", x[::-1]))[::-1]])
    alpha = softmax(dense(p["query"], np.tanh(dense(p["keys"], h)))[:, 0])
    return alpha, alpha @ h


def topic(variables, x, idf, printed):
    """Table A2, and Eqs. 8 and 9, at inference."""
    p, stats, auto = (
        variables["params"]["topic_attention"],
        variables["batch_stats"]["topic_attention"],
        variables["params"]["autoencoder"],
    )

    def infer(name):
        norm, running = p[f"{name}_norm"], stats[f"{name}_norm"]
        return (dense(p[name], r0) - running["mean"]) / np.sqrt(running["variance"] + 1e-5) * norm["scale"] + norm[
            "bias"
        ]

    r0 = idf @ x / idf.sum() if printed else unit(idf @ x)
    mu, log_variance = infer("mean"), infer("log_variance")
    kl = 0.5 * (mu**2 + np.exp(log_variance) - 1 - log_variance)
    if printed:
        beta = softmax(np.maximum(x @ softmax(mu), 0))
        z = softmax(auto["encoder"] @ (beta @ x) + auto["encoder_bias"])
        rebuilt = np.tanh(z @ auto["decoder"] + auto["decoder_bias"])
        return beta, z, rebuilt, np.sum((rebuilt - beta @ x) ** 2), kl.sum()
    beta = softmax(x @ mu + np.log(idf))
    z = softmax(25 * unit(auto["encoder"]) @ unit(beta @ x))
    rebuilt = z @ unit(auto["decoder"])
    return beta, z, rebuilt, 1 - rebuilt @ r0, kl.mean()


def document(variables, sentences, label, printed, layers=1):
    """Every intermediate and loss term of one document, all of whose words are topic words."""
    p, constants = variables["params"], variables["constants"]
    table = p["vectors"] if printed else constants["topic_vectors"]
    alpha, s = zip(*(context(p["context"], p["vectors"][words]) for words in sentences), strict=True)
    topics = (topic(variables, table[words], constants["word_weights"][words], printed) for words in sentences)
    beta, z, rebuilt, error, kl = zip(*topics, strict=True)
    s, z, rebuilt, head = np.array(s), np.array(z), np.array(rebuilt), p["head"]

    nodes = dense(head["nodes"], dense(head["project"], s))
    for layer in range(layers):  # Eq. 19
        nodes = np.maximum(softmax((1 if printed else 5) * z @ z.T) @ dense(head[f"graph_{layer}"]["mix"], nodes), 0)
    if printed:
        hidden = dense(head["hidden"], nodes.mean(0))
        logits = np.tanh(dense(head["classes"], np.where(hidden > 0, hidden, 0.01 * hidden)))
    else:
        logits = dense(
            head["classes"], softmax(dense(head["query"], np.tanh(dense(head["keys"], nodes)))[:, 0]) @ nodes
        )

    w = p["autoencoder"]["decoder"] if printed else unit(p["autoencoder"]["decoder"])
    g, eye, total = z.mean(0), np.eye(len(w)), np.sum if printed else np.mean
    overlap = np.sum(rebuilt * s[:, : rebuilt.shape[1]], axis=1)
    cosine = overlap / np.linalg.norm(rebuilt, axis=1) / np.linalg.norm(s, axis=1)
    floored = np.maximum(g, 1e-4)
    terms = {
        "cross_entropy": -np.log(softmax(logits)[label]),
        "reconstruction": total(error),
        "kl": total(kl),
        "orthogonality": total(np.abs(overlap) if printed else cosine**2),
        "uniqueness": np.linalg.norm(w @ w.T - eye),
        "discrepancy": np.linalg.norm(1 - np.outer(g, g) * (w @ w.T)),
        "combined": np.linalg.norm(w @ w.T - (0.5 * eye + 0.5 / np.outer(floored, floored))),
    }
    return {"alpha": np.concatenate(alpha), "beta": np.concatenate(beta), "s": s, "z": z, "logits": logits}, terms
