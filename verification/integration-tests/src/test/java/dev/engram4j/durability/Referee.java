package dev.engram4j.durability;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EngramException;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.Recollection;
import dev.engram4j.durability.Cluster.Instance;
import dev.engram4j.durability.Model.Message;
import dev.engram4j.durability.Operations.Operation;
import dev.engram4j.spi.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Runs operations on a {@link Cluster}, and holds each owner to its {@link Model}. An operation
 * that failed may have taken effect or not, and two that overlapped may count in either order; the
 * memory must match one of those outcomes, and from then on every instance must agree with it.
 */
final class Referee {
  final Random random;
  final Cluster cluster;
  final Operations operations;
  final Map<MemoryScope, Model> models = new LinkedHashMap<>();
  final Set<String> everHeld = new HashSet<>();

  /** Every model that an owner has had, in order. */
  final List<Map.Entry<MemoryScope, Model>> accepted = new ArrayList<>();

  final List<String> history = new ArrayList<>();

  Referee(Store store, Random random) {
    this.random = random;
    cluster = new Cluster(store, random);
    operations = new Operations(random, cluster.clock);
  }

  /** Runs an operation under faults, half of the time with another in its middle. */
  void operate(MemoryScope owner, Operation first) {
    Operation second = operations.next(owner, models.get(owner));
    List<List<Effect>> effects = overlap(owner, first, random.nextBoolean() ? second : null);
    Model before = models.get(owner);
    Model seen = observe(owner);
    UnaryOperator<Model> retention = model -> model.expire(cluster.clock.instant(), seen);
    Set<Model> outcomes = new HashSet<>();
    for (Effect a : effects.get(0)) {
      for (Effect b : effects.get(1)) {
        for (Model start : List.of(before, retention.apply(before))) {
          outcomes.add(retention.apply(a.apply(b.apply(start))));
          outcomes.add(retention.apply(a.apply(start, b::apply)));
          outcomes.add(retention.apply(b.apply(a.apply(start))));
        }
      }
    }
    assertThat(outcomes).contains(seen);
    accept(owner, seen);
    if (first.equals(Operations.BACKGROUND) || second.equals(Operations.BACKGROUND)) {
      List.copyOf(models.keySet()).forEach(this::allowRetention);
    }
  }

  /**
   * Runs an operation under faults, and perhaps another in its middle. Returns what each may have
   * done.
   */
  List<List<Effect>> overlap(MemoryScope owner, Operation first, Operation second) {
    List<Instance> instances = new ArrayList<>(cluster.instances);
    Collections.shuffle(instances, random);
    List<Effect> secondEffects = new ArrayList<>(List.of(Effect.NONE));
    if (second != null) {
      cluster.intruder =
          () -> {
            secondEffects.clear();
            secondEffects.addAll(attempt(owner, second, instances.get(1)));
          };
    }
    cluster.isFaulty = true;
    List<Effect> firstEffects = attempt(owner, first, instances.get(0));
    cluster.isFaulty = false;
    cluster.intruder = null;
    cluster.instances.stream().filter(instance -> instance.hasCrashed).forEach(Instance::restart);
    return List.of(firstEffects, secondEffects);
  }

  /** Runs an operation, and returns the effects that it may have had, the whole one first. */
  List<Effect> attempt(MemoryScope owner, Operation operation, Instance at) {
    String name =
        owner.ownerId() + " on " + cluster.instances.indexOf(at) + ": " + operation.name();
    try {
      operation.action().accept(at);
      history.add(name);
      return List.of(operation.effect());
    } catch (EngramException e) {
      assertThat(e).hasMessage(Fixtures.fault().getMessage());
      history.add(name + " (failed)");
      operations.failed(owner, operation);

      return Stream.concat(Stream.of(operation.effect()), operation.cutShort().stream()).toList();
    }
  }

  /** Runs one operation without faults. */
  Model run(MemoryScope owner, Model model, Operation operation) {
    Model after = attempt(owner, operation, pick(cluster.instances)).get(0).apply(model);
    everHeld.addAll(after.texts());
    assertThat(observe(owner)).isEqualTo(after);
    return after;
  }

  /** Runs a few of an account's operations without faults or background work, and returns them. */
  List<Operation> runSome(MemoryScope owner, int count) {
    List<Operation> all = new ArrayList<>();
    while (all.size() < count) {
      Operation next = operations.next(owner, models.get(owner));
      if (!next.equals(Operations.BACKGROUND)) {
        cluster.clock.advance(Duration.ofSeconds(1));
        accept(owner, run(owner, models.get(owner), next));
        all.add(next);
      }
    }
    return all;
  }

  void allowRetention(MemoryScope owner) {
    Model seen = observe(owner);
    assertThat(seen).isEqualTo(models.get(owner).expire(cluster.clock.instant(), seen));
    accept(owner, seen);
  }

  void accept(MemoryScope owner, Model seen) {
    models.put(owner, seen);
    accepted.add(Map.entry(owner, seen));
    everHeld.addAll(seen.texts());
  }

  Model observe(MemoryScope owner) {
    try (Engram observer = cluster.observer()) {
      return Observations.of(observer, owner);
    }
  }

  /** An instance lists all of the model, and its windows and recalls have only what is shown. */
  void check(Engram memory, MemoryScope owner) {
    Model model = models.get(owner);
    assertThat(Observations.of(memory, owner)).isEqualTo(model);
    // The instances are set to fail their turns, so only an observer goes on without the embedder.
    try (Engram observer = cluster.isEmbedderDown ? cluster.observer() : null) {
      checkRecall(model, query -> requireNonNullElse(observer, memory).recall(owner, query));
    }
  }

  /** Seeks a message that is shown, and one that is withheld. */
  void checkRecall(Model model, Function<Query, Recollection> recall) {
    for (List<Message> some : List.of(model.shown(), model.withheld())) {
      List<Message> telling = some.stream().filter(m -> m.text().contains("WORD")).toList();
      if (!telling.isEmpty()) {
        checkRecall(model, recall, pick(telling));
      }
    }
  }

  private static void checkRecall(
      Model model, Function<Query, Recollection> recall, Message sought) {
    Recollection found =
        recall.apply(
            Query.of(sought.text().replaceAll("\\..*", ""))
                .allAgents()
                .uncounted()
                .limit(100)
                .budget(100_000));
    List<String> ids = found.episodes().stream().map(EpisodicEntry::id).toList();
    assertThat(ids).isSubsetOf(model.shown().stream().map(Message::id).toList());
    assertThat(ids.contains(sought.id()))
        .as("%s is recalled", sought)
        .isEqualTo(!sought.isWithheld());
    assertThat(model.withheld())
        .noneMatch(m -> m.text().contains("WORD") && found.asPrompt().contains(m.text()));
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
