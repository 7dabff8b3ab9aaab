package dev.engram4j.internal.chat;

import dev.engram4j.Turn;
import dev.engram4j.internal.memory.Recorder.Delivery;
import dev.engram4j.spi.chat.WindowMessage;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;

/** A turn in the queue. Thread-safe. */
final class WaitingTurn {
  final CompletedTurn turn;
  final long chars;

  /** Settled by the first attempt that concerns it, so that no chat waits for retries. */
  final CompletableFuture<Turn> outcome = new CompletableFuture<>();

  private final Instant arrived;
  private volatile OptionalLong triedAfter = OptionalLong.empty();

  WaitingTurn(CompletedTurn turn, Instant arrived) {
    this.turn = turn;
    this.arrived = arrived;
    this.chars =
        turn.episodes().stream().mapToLong(episode -> episode.text().length()).sum()
            + turn.window().messages().stream().mapToLong(WindowMessage::length).sum();
  }

  /** Returns how to store the turn now, given its owner's last commit, and notes the attempt. */
  Delivery attempt(long lastCommit) {
    Delivery delivery = delivery();
    triedAfter = OptionalLong.of(triedAfter.orElse(lastCommit));
    return delivery;
  }

  /** Returns how to write the turn, which keeps its own time however long that takes. */
  Delivery delivery() {
    return new Delivery(Optional.of(turn.since()), Optional.of(arrived), triedAfter, turn.isPart());
  }
}
