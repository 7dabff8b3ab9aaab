package dev.engram4j.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.MemoryScope;
import dev.engram4j.durability.Cluster.Instance;
import dev.engram4j.durability.Model.Message;
import dev.engram4j.durability.Operations.Operation;
import dev.engram4j.spi.chat.WindowMessage;
import dev.engram4j.testing.Turns;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The simulation's outages. An instance loses the store and goes on chatting. What it shows is the
 * model as it last read it, with its queue on top; what the store then gets is the others' model,
 * with the queue on top, less the turns that they have erased.
 */
final class Outages {
  private final Referee referee;
  private final Cluster cluster;
  private final Operations operations;

  Outages(Referee referee) {
    this.referee = referee;
    this.cluster = referee.cluster;
    this.operations = referee.operations;
  }

  /** Takes what may happen to the store while the turns wait. */
  void run(MemoryScope owner, Runnable meanwhile) {
    Instance away = cluster.queueing();
    boolean isWarm = referee.random.nextInt(4) > 0;
    if (isWarm) {
      referee.check(away.memory, owner);
    }
    away.cutOff();
    referee.history.add((isWarm ? "a warm" : "a cold") + " instance loses the store");
    Model local = isWarm ? referee.models.get(owner) : Model.EMPTY;
    List<Operation> queue = new ArrayList<>();
    for (int turns = 1 + referee.random.nextInt(4); turns > 0; turns--) {
      cluster.clock.advance(Duration.ofSeconds(1));
      Optional<Operation> request =
          referee.random.nextInt(3) == 0
              ? operations.requests.plain(owner, local)
              : Optional.empty();
      Operation next = request.orElseGet(() -> operations.turn(owner, Model.EMPTY));
      referee.attempt(owner, next, away);
      queue.add(next);
      local = next.effect().apply(local);
      checkChat(away, owner, local);
    }
    assertThatThrownBy(away.memory::flush).hasMessageContaining("waiting to be stored");

    meanwhile.run();
    operations.giveUpFailedTurn(owner);
    List<Operation> others = referee.runSome(owner, referee.random.nextInt(3));
    queue.removeIf(waiting -> others.stream().anyMatch(other -> stops(other, waiting)));
    Model expected = referee.models.get(owner);
    for (Operation waiting : queue) {
      expected = waiting.effect().apply(expected);
    }

    // Whether or not a retry is quicker, the instance's next call must follow its queue.
    Operation next = operations.call(owner, expected);
    referee.history.add("it has the store again");
    away.reconnect();
    referee.attempt(owner, next, away);
    assertThat(Observations.of(away.memory, owner)).isEqualTo(next.effect().apply(expected));
    away.memory.close();
    referee.models.put(owner, next.effect().apply(expected));
    referee.allowRetention(owner);
  }

  /** Returns whether an operation of another instance stops a turn that waits. */
  static boolean stops(Operation other, Operation waiting) {
    return other.name().equals("erase the owner")
        || waiting.name().contains(other.name().replace("erase ", " in ") + " as ");
  }

  /** A chat gets its window, and recalls what is shown and nothing that is withheld. */
  private void checkChat(Instance away, MemoryScope owner, Model local) {
    for (String conversation : Observations.CONVERSATIONS) {
      assertThat(away.memory.chat().readWindow(Observations.scope(owner, conversation)))
          .extracting(WindowMessage::text)
          .isEqualTo(
              local.window().stream()
                  .filter(m -> m.conversation().equals(conversation))
                  .map(Message::text)
                  .toList());
    }
    referee.checkRecall(
        local, query -> Turns.begin(away.memory.chat(), owner, query).recollection().orElseThrow());
  }
}
