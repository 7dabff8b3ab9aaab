package dev.engram4j.durability;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.durability.Model.Message;
import dev.engram4j.durability.Model.Value;
import dev.engram4j.durability.Operations.Operation;
import dev.engram4j.internal.journal.OwnerCache;
import dev.engram4j.internal.store.format.JournalCodec;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.testing.Internals;
import dev.engram4j.testing.LossyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;

/**
 * The simulation's losses: the store goes back a few steps, and an instance repeats its erasures.
 */
final class Failovers {
  /** A moment that a replica which is behind could be at. */
  private record Checkpoint(
      int writes,
      Map<MemoryScope, Model> models,
      Map<MemoryScope, Integer> commits,
      int accepted,
      int steps,
      Map<List<Object>, String> catalog,
      Set<String> everHeld) {}

  private final Referee referee;
  private final Cluster cluster;
  private final LossyStore lossy;
  private final List<Checkpoint> checkpoints = new ArrayList<>();

  Failovers(Referee referee, LossyStore lossy) {
    this.referee = referee;
    this.cluster = referee.cluster;
    this.lossy = lossy;
  }

  void checkpoint() {
    checkpoints.add(
        new Checkpoint(
            lossy.writes(),
            Map.copyOf(referee.models),
            referee.models.keySet().stream()
                .collect(
                    toMap(
                        owner -> owner,
                        owner -> cluster.store.read(Names.journal(owner), 1, 100_000).size())),
            referee.accepted.size(),
            referee.history.size(),
            Map.copyOf(cluster.catalog),
            Set.copyOf(referee.everHeld)));
  }

  /** Has no later failover go back past this moment. */
  void forgetCheckpoints() {
    checkpoints.clear();
  }

  /** Loses the last few steps, often in the middle of a write. */
  void run(MemoryScope owner, boolean mayInterrupt) {
    int index = Math.max(0, checkpoints.size() - 1 - referee.random.nextInt(6));
    Checkpoint replica = checkpoints.get(index);
    checkpoints.subList(index + 1, checkpoints.size()).clear();
    boolean losesErasures =
        replica.commits().entrySet().stream()
            .flatMap(had -> commitsFrom(had.getKey(), had.getValue() + 1).stream())
            .anyMatch(one -> one.commit().marker() != null);
    if (losesErasures) {
      loseErasures(replica);
    } else {
      loseWrites(owner, replica, mayInterrupt);
    }
  }

  private void loseWrites(MemoryScope owner, Checkpoint replica, boolean mayInterrupt) {
    AtomicBoolean happened = new AtomicBoolean();
    Model before = referee.models.get(owner);
    Operation write =
        referee
            .operations
            .requests
            .plain(owner, before)
            .filter(any -> referee.random.nextInt(3) == 0)
            .orElseGet(() -> referee.operations.next(owner, Model.EMPTY));
    boolean writes = mayInterrupt && write.isWrite();
    if (writes) {
      cluster.intruder =
          () -> {
            goBack(replica);
            happened.set(true);
          };
      referee.attempt(owner, write, referee.pick(cluster.instances));
      cluster.intruder = null;
    }
    if (!happened.get()) {
      goBack(replica);
    }
    replica
        .models()
        .forEach(
            (each, kept) -> {
              Effect effect = writes && each.equals(owner) ? write.effect() : Effect.NONE;
              // The instance that has withheld something knows it, and does so again.
              Model repeated =
                  writes && each.equals(owner)
                      ? write.cutShort().get(write.cutShort().size() - 1).apply(kept)
                      : kept;
              cluster.instances.forEach(at -> at.memory.episodes(each).count());
              Model seen = referee.observe(each);
              assertThat(seen)
                  .isIn(
                      kept,
                      repeated,
                      effect.apply(kept),
                      effect.apply(before, any -> kept),
                      effect.apply(before, any -> repeated));
              referee.accept(each, seen);
              if (!seen.requests().equals(kept.requests())) {
                forgetCheckpoints();
              }
            });
  }

  private void loseErasures(Checkpoint replica) {
    try (Engram witness = cluster.witness()) {
      referee.models.keySet().forEach(each -> witness.episodes(each).count());
      goBack(replica);
      referee.models.keySet().forEach(each -> witness.episodes(each).count());
    }
    for (MemoryScope each : List.copyOf(referee.models.keySet())) {
      cluster.instances.forEach(at -> at.memory.episodes(each).count());
      List<Model> since =
          referee.accepted.subList(replica.accepted(), referee.accepted.size()).stream()
              .filter(accepted -> accepted.getKey().equals(each))
              .map(Map.Entry::getValue)
              .toList();
      Model seen = referee.observe(each);
      assertOnlyWritesAreLost(
          replica.models().get(each),
          since,
          referee.models.get(each),
          seen,
          m -> wasSentSince(replica, m));
      referee.accept(each, seen);
    }
    forgetCheckpoints();
  }

  /** Within one step a turn may be erased and sent again, which no model in between shows. */
  private boolean wasSentSince(Checkpoint replica, Message message) {
    return referee.history.subList(replica.steps(), referee.history.size()).stream()
        .anyMatch(step -> step.matches(".*: (record|request).* " + message.turn() + " in .*"));
  }

  /** Nothing that was erased or withheld is back, and all else that the replica had is there. */
  private void assertOnlyWritesAreLost(
      Model kept, List<Model> since, Model last, Model seen, Predicate<Message> wasSentAgain) {
    // Retention is not repeated, since it finds the same again.
    Model lasting = seen.erase(m -> m.expires().isBefore(cluster.clock.instant()) && !last.has(m));
    assertThat(lasting.texts()).isSubsetOf(last.texts());
    assertThat(seen.episodes()).allMatch(kept::has);
    assertThat(lasting.shown())
        .extracting(Message::id)
        .isSubsetOf(last.shown().stream().map(Message::id).toList());
    assertThat(seen.window()).isSubsetOf(kept.window());
    assertThat(values(seen)).isSubsetOf(values(kept));

    Predicate<Message> isUntouched =
        m ->
            !wasSentAgain.test(m) && since.stream().allMatch(model -> model.episodes().contains(m));
    assertThat(seen.episodes()).containsAll(kept.episodes().stream().filter(isUntouched).toList());
    assertThat(seen.window())
        .containsAll(
            kept.window().stream()
                .filter(wasSentAgain.negate())
                .filter(m -> since.stream().allMatch(model -> model.window().contains(m)))
                .toList());
    assertThat(values(seen))
        .containsAll(
            values(kept).stream()
                .filter(value -> since.stream().allMatch(model -> values(model).contains(value)))
                .toList());
  }

  private static List<String> values(Model model) {
    return model.facts().stream().map(Value::value).toList();
  }

  private void goBack(Checkpoint replica) {
    referee.history.add(
        "the store goes back to write " + replica.writes() + " of " + lossy.writes());
    // The instance that erased a visitor may be gone, and with it all that knows why its key is.
    try (Engram witness = cluster.witness()) {
      OwnerCache owners = Internals.cacheOf(witness);
      List<String> others = new ArrayList<>(owners.names(""));
      referee.models.keySet().forEach(account -> others.remove(Names.journal(account)));
      others.forEach(name -> owners.byName(name).readRegardless(state -> true));
      lossy.loseAfter(replica.writes(), write -> false);
      owners.repeatLostErasures();
    }
    cluster.catalog.clear();
    cluster.catalog.putAll(replica.catalog());
    // What the store has lost was never erased, so a failed attempt at it may have left a blob.
    referee.everHeld.retainAll(replica.everHeld());
  }

  private List<JournalCodec.Decoded> commitsFrom(MemoryScope owner, long first) {
    String journal = Names.journal(owner);
    return new JournalCodec(journal, owner, cluster.keys)
        .decode(first, cluster.store.read(journal, first, 100_000));
  }
}
