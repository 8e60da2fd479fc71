"""The four recipes in Keras, for benchmarks.training_time. It runs where despam is not installed.

The messages come as word indices, padded to the longest, as the recipes' notebooks pad them.
"""

import json
import math
import sys
from time import perf_counter

import keras
import numpy as np
from keras import layers


def dense(words, settings, vectors):
    x = layers.Embedding(*vectors.shape)(words)
    x = layers.Dense(settings["units"], "relu")(layers.GlobalMaxPooling1D()(x))
    return layers.Dense(1, "sigmoid")(layers.Dropout(settings["dropout"])(x))


def rnn(words, settings, vectors):
    recurrent = layers.SimpleRNN(settings["units"], recurrent_initializer="identity")
    return layers.Dense(1, "sigmoid")(recurrent(layers.Embedding(*vectors.shape)(words)))


def lstm(words, settings, vectors):
    recurrent = layers.LSTM(settings["units"])
    return layers.Dense(1, "sigmoid")(recurrent(layers.Embedding(*vectors.shape)(words)))


def cnn(words, settings, vectors):
    x = layers.Embedding(*vectors.shape, weights=[vectors], trainable=False)(words)
    x = layers.Dropout(settings["word_dropout"], noise_shape=(None, words.shape[1], 1))(x)
    convolutions = (layers.Conv1D(settings["filters"], w, activation="relu") for w in (3, 4, 5))
    x = layers.Concatenate()([layers.GlobalMaxPooling1D()(layer(x)) for layer in convolutions])
    return layers.Dense(2, "softmax")(layers.Dropout(settings["dropout"])(x))


def train(name, settings, data, is_tuned):
    """The last epoch's validation accuracy."""
    keras.utils.set_random_seed(settings["seed"])
    words, labels, held_out = data["words"], data["labels"], data["held_out"]
    inputs = keras.Input(words.shape[1:], dtype="int32")
    build = {"dense": dense, "rnn": rnn, "lstm": lstm, "cnn": cnn}[name]
    network = keras.Model(inputs, build(inputs, settings, data["vectors"]))
    steps = settings["epochs"] * math.ceil((~held_out).sum() / settings["batch_size"])
    rate = keras.optimizers.schedules.PolynomialDecay(settings["learning_rate"], steps, 0)
    network.compile(
        (keras.optimizers.RMSprop if name in ("rnn", "lstm") else keras.optimizers.Adam)(rate),
        "sparse_categorical_crossentropy" if name == "cnn" else "binary_crossentropy",
        metrics=["accuracy"],
        steps_per_execution=16 if is_tuned else 1,  # XLA is left off: on a CPU it was slower.
    )
    counts = np.bincount(labels[~held_out])
    balanced = dict(enumerate(counts.sum() / (2 * counts)))
    run = network.fit(
        words[~held_out],
        labels[~held_out],
        batch_size=settings["batch_size"],
        epochs=settings["epochs"],
        validation_data=(words[held_out], labels[held_out]),
        class_weight=balanced if settings["class_weights"] else None,
        verbose=0,
    )
    return run.history["val_accuracy"][-1]


if __name__ == "__main__":
    name, settings, path, variant = sys.argv[1:]
    data = dict(np.load(path))
    start = perf_counter()
    accuracy = train(name, json.loads(settings), data, is_tuned=variant == "tuned")
    print(json.dumps({"seconds": perf_counter() - start, "accuracy": accuracy}))
