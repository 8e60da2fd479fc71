"""The recurrent networks, plain and LSTM. Each is read at its message's own last word."""

from abc import abstractmethod

import numpy as np

from despam.models.base import Scores
from despam.models.neural.model import NetworkModel
from despam.models.recipes import LstmSettings, RnnSettings
from despam.models.word_model import Indices


class RecurrentModel(NetworkModel):
    settings: RnnSettings

    @abstractmethod
    def _step(self, gates: Scores, memory: Scores) -> Scores:
        """The next hidden state. It may update `memory` in place."""

    def _forward(self, words: Indices, lengths: Indices) -> Scores:
        input_weights, hidden_weights, input_bias, hidden_bias = (
            self._tensors[f"recurrent.{name}_l0"].astype(np.float64).T
            for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        )
        inputs = self._embed(words.T) @ input_weights + (input_bias + hidden_bias)
        hidden, memory = np.zeros((2, len(words), self.settings.units))
        unfinished = (np.arange(len(inputs))[:, None] < lengths).sum(axis=1).tolist()
        for step_inputs, rows in zip(inputs, map(slice, unfinished), strict=True):
            gates = step_inputs[rows] + hidden[rows] @ hidden_weights
            hidden[rows] = self._step(gates, memory[rows])
        return self._linear("output", hidden)[:, 0]


class RnnModel(RecurrentModel):
    name = "rnn"
    Settings = RnnSettings

    def _step(self, gates: Scores, memory: Scores) -> Scores:
        return np.tanh(gates)


class LstmModel(RecurrentModel):
    name = "lstm"
    Settings = LstmSettings

    def _step(self, gates: Scores, memory: Scores) -> Scores:
        by_gate = gates.reshape(len(gates), 4, -1).swapaxes(0, 1)
        write, keep, read = 0.5 + 0.5 * np.tanh(by_gate[[0, 1, 3]] / 2)  # The sigmoid.
        memory[:] = keep * memory + write * np.tanh(by_gate[2])
        hidden: Scores = read * np.tanh(memory)
        return hidden
