package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.durability.Fixtures.BOB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.EngramException;
import dev.engram4j.EpisodicEntry;
import dev.engram4j.MemoryScope;
import dev.engram4j.Query;
import dev.engram4j.durability.Cluster.Instance;
import dev.engram4j.durability.Model.Message;
import dev.engram4j.durability.Operations.Operation;
import dev.engram4j.internal.erase.ErasureSweeper;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Internals;
import dev.engram4j.testing.LossyStore;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

/**
 * Random operations on a {@link Cluster}, checked against a {@link Model}. An operation that failed
 * may have taken effect or not, and two that overlapped may count in either order; the memory must
 * match one of those outcomes, and from then on every instance must agree with it. In between, the
 * store loses its newest writes, commits are damaged, visitors are merged and the embedder fails.
 */
final class Simulation {
  private static final int STEPS = 80;
  private static final List<MemoryScope> OWNERS = List.of(ANN, BOB);

  /** A moment that a replica which is behind could be at. */
  private record Checkpoint(
      int writes,
      Map<MemoryScope, Model> models,
      Map<List<Object>, String> catalog,
      int keysDestroyed,
      Set<String> everHeld) {}

  private final Random random;
  private final LossyStore lossy;
  private final Cluster cluster;
  private final Operations operations;
  private final Map<MemoryScope, Model> models = new LinkedHashMap<>();
  private final List<Checkpoint> checkpoints = new ArrayList<>();
  private final Set<String> everHeld = new HashSet<>();
  private final List<String> history = new ArrayList<>();
  private int visitors;

  private Simulation(LossyStore lossy, long seed) {
    this.lossy = lossy;
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    cluster = new Cluster(lossy.store(), random);
    operations = new Operations(random, cluster.clock);
    OWNERS.forEach(owner -> models.put(owner, Model.EMPTY));
  }

  /** Runs a seed on stores from a source, of which each failover takes a new one. */
  static void run(Supplier<Store> stores, long seed) {
    try (LossyStore lossy = new LossyStore(stores)) {
      Simulation simulation = new Simulation(lossy, seed);
      try (Cluster cluster = simulation.cluster) {
        for (int step = 0; step < STEPS; step++) {
          cluster.clock.advance(Duration.ofSeconds(simulation.random.nextInt(40)));
          simulation.step();
        }
        simulation.settle();
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("Seed " + seed + ":\n" + String.join("\n", simulation.history), e);
      }
    }
  }

  private void step() {
    checkpoints.add(
        new Checkpoint(
            lossy.writes(),
            Map.copyOf(models),
            Map.copyOf(cluster.catalog),
            keysDestroyed(),
            Set.copyOf(everHeld)));
    cluster.isEmbedderDown =
        random.nextInt(cluster.isEmbedderDown ? 3 : 20) == 0 ^ cluster.isEmbedderDown;
    MemoryScope owner = pick(OWNERS);
    Runnable step =
        switch (random.nextInt(30)) {
          case 0 -> () -> failOver(owner);
          case 1 -> () -> damage(owner);
          case 2 -> () -> merge(owner);
          default -> () -> operate(owner);
        };
    step.run();
    for (Instance instance : cluster.instances) {
      if (instance.hasCrashed || random.nextInt(60) == 0) {
        instance.restart();
      } else if (random.nextInt(6) == 0) {
        check(instance.memory, owner);
      }
    }
  }

  private void operate(MemoryScope owner) {
    Operation first = operations.next(owner, models.get(owner));
    Operation second = operations.next(owner, models.get(owner));
    List<List<UnaryOperator<Model>>> effects =
        overlap(owner, first, random.nextBoolean() ? second : null);
    Model before = models.get(owner);
    Model seen = observe(owner);
    UnaryOperator<Model> retention = model -> model.expire(cluster.clock.instant(), seen);
    Set<Model> outcomes = new HashSet<>();
    for (UnaryOperator<Model> a : effects.get(0)) {
      for (UnaryOperator<Model> b : effects.get(1)) {
        for (Model start : List.of(before, retention.apply(before))) {
          outcomes.add(retention.apply(a.apply(b.apply(start))));
          outcomes.add(retention.apply(b.apply(a.apply(start))));
        }
      }
    }
    assertThat(outcomes).contains(seen);
    accept(owner, seen);
    if (first.equals(Operations.BACKGROUND) || second.equals(Operations.BACKGROUND)) {
      OWNERS.stream().filter(other -> !other.equals(owner)).forEach(this::allowRetention);
    }
  }

  /**
   * Runs an operation under faults, and perhaps another in its middle. Returns what each may have
   * done.
   */
  private List<List<UnaryOperator<Model>>> overlap(
      MemoryScope owner, Operation first, Operation second) {
    List<Instance> instances = new ArrayList<>(cluster.instances);
    Collections.shuffle(instances, random);
    List<UnaryOperator<Model>> secondEffects = new ArrayList<>(List.of(UnaryOperator.identity()));
    if (second != null) {
      cluster.intruder =
          () -> {
            secondEffects.clear();
            secondEffects.addAll(attempt(owner, second, instances.get(1)));
          };
    }
    cluster.isFaulty = true;
    List<UnaryOperator<Model>> firstEffects = attempt(owner, first, instances.get(0));
    cluster.isFaulty = false;
    cluster.intruder = null;
    return List.of(firstEffects, secondEffects);
  }

  /** Runs an operation, and returns the effects that it may have had. */
  private List<UnaryOperator<Model>> attempt(MemoryScope owner, Operation operation, Instance at) {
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
      // A turn that is sent again after its erasure is new text, and may leave a blob if it fails.
      everHeld.removeIf(
          text -> operation.name().endsWith(" as " + text.substring(0, text.length() - 1)));
      return List.of(operation.effect(), UnaryOperator.identity());
    }
  }

  /** The store goes back a few steps, often in the middle of a write. */
  private void failOver(MemoryScope owner) {
    int index = Math.max(0, checkpoints.size() - 1 - random.nextInt(6));
    Checkpoint replica = checkpoints.get(index);
    checkpoints.subList(index + 1, checkpoints.size()).clear();
    AtomicBoolean happened = new AtomicBoolean();
    Runnable loss =
        () -> {
          history.add("the store goes back to write " + replica.writes() + " of " + lossy.writes());
          lossy.loseAfter(replica.writes(), write -> false);
          cluster.catalog.clear();
          cluster.catalog.putAll(replica.catalog());
          // What the store has lost was never erased, so a failed attempt at it may have left a
          // blob.
          everHeld.retainAll(replica.everHeld());
          happened.set(true);
        };
    Operation write = operations.next(owner, Model.EMPTY);
    boolean keysAreGone = keysDestroyed() != replica.keysDestroyed();
    boolean writes = write.isWrite() && !keysAreGone;
    if (writes) {
      cluster.intruder = loss;
      attempt(owner, write, pick(cluster.instances));
      cluster.intruder = null;
    }
    if (!happened.get()) {
      loss.run();
    }
    for (MemoryScope each : OWNERS) {
      Model kept = replica.models().get(each);
      if (keysAreGone) {
        // An erasure destroyed a key and was then lost. The manual says to repeat it.
        pick(cluster.instances).memory.eraseOwner(each);
        kept = Model.EMPTY;
        checkpoints.clear();
      }
      Model seen = observe(each);
      assertThat(seen).isIn(kept, writes && each.equals(owner) ? write.effect().apply(kept) : kept);
      accept(each, seen);
    }
  }

  /** One commit is damaged. Verify names it, and its repair costs nothing but what it held. */
  private void damage(MemoryScope owner) {
    String journal = Names.journal(owner);
    Engram memory = pick(cluster.instances).memory;
    OwnerJournal opened = Internals.cacheOf(memory).of(owner);
    opened.catchUp();
    // Dropping the marker of an unfinished erasure would undo that, as the manual says.
    ErasureSweeper.finish(opened);
    long last = opened.sequence();
    if (last < 2) {
      return;
    }
    long slot = 1L + random.nextInt((int) last - 1);
    Set<String> held =
        textsOf(
            opened.readCached(state -> state.commits().from(slot).getOrDefault(slot, List.of())));
    everHeld.removeAll(held);
    byte[] bytes = cluster.store.read(journal, slot, 1).get(0);
    bytes[1 + random.nextInt(bytes.length - 1)] ^= (byte) (1 + random.nextInt(255));
    cluster.store.overwrite(
        journal,
        Map.of(
            slot,
            random.nextBoolean() ? bytes : Arrays.copyOf(bytes, 1 + random.nextInt(bytes.length))));
    history.add("commit " + slot + " of " + owner.ownerId() + " is damaged and repaired");
    Store withCatalog = cluster.faultless();
    assertThat(Fixtures.verify(withCatalog, cluster.keys, true).repairs())
        .singleElement()
        .asString()
        .contains("commit " + slot + " of");
    List<Message> episodes;
    try (Engram observer = cluster.observer()) {
      episodes = Observations.episodes(observer, owner);
      for (Instance instance : cluster.instances) {
        assertThat(exported(instance.memory, owner)).isEqualTo(exported(observer, owner));
      }
    }
    // The model has no room for what outlives its lost episode: messages of windows, and facts.
    Internals.cacheOf(memory)
        .read(owner, state -> List.copyOf(state.windows().conversations()))
        .forEach(memory.chat().windows()::clear);
    Observations.facts(memory, owner).stream()
        .filter(
            fact ->
                fact.key().equals(Cluster.EXTRACTED)
                    && episodes.stream().noneMatch(m -> m.text().equals(fact.value())))
        .forEach(fact -> memory.erase(fact.scope(), fact.id()));
    Model seen = observe(owner);
    assertThat(seen.texts())
        .containsExactlyElementsOf(
            models.get(owner).texts().stream().filter(text -> !held.contains(text)).toList());
    accept(owner, seen);
    checkpoints.clear();
  }

  /** A visitor is merged under faults while it goes on being used, and the merge is run again. */
  private void merge(MemoryScope account) {
    MemoryScope visitor = MemoryScope.visitor("visitor" + ++visitors);
    Model guest = Model.EMPTY;
    for (int i = 0; i < 3; i++) {
      guest = run(visitor, guest);
    }
    Operation meanwhile = operations.next(visitor, guest);
    Operation merge =
        new Operation(
            "merge into " + account.ownerId(),
            at -> at.memory.merge(visitor, account),
            UnaryOperator.identity());
    List<List<UnaryOperator<Model>>> effects = overlap(visitor, merge, meanwhile);
    cluster.instances.stream().filter(instance -> instance.hasCrashed).forEach(Instance::restart);
    Set<Model> outcomes = new HashSet<>();
    // What overlaps a merge that goes through may come after it, and then meets an empty visitor.
    outcomes.add(guest);
    for (UnaryOperator<Model> effect : effects.get(1)) {
      outcomes.add(effect.apply(guest));
    }
    Engram memory = pick(cluster.instances).memory;
    boolean isCutShort =
        Internals.cacheOf(memory).read(visitor, OwnerState::forwardedTo).isPresent();
    if (isCutShort && effects.get(1).size() == 1) {
      assertThat(observe(visitor)).isEqualTo(effects.get(1).get(0).apply(guest));
      outcomes = Set.of(run(visitor, effects.get(1).get(0).apply(guest)));
    }
    memory.merge(visitor, account);
    Model before = models.get(account);
    Model seen = observe(account);
    assertThat(observe(visitor)).isEqualTo(Model.EMPTY);
    assertThat(seen.window()).containsAll(before.window());
    assertThat(seen.texts()).containsAll(before.texts()).doesNotHaveDuplicates();
    Set<String> moved =
        seen.texts().stream().filter(text -> !before.texts().contains(text)).collect(toSet());
    assertThat(outcomes).anyMatch(outcome -> Set.copyOf(outcome.texts()).equals(moved));
    // An erasure that failed may have reached the account's window alone.
    assertThat(outcomes).anyMatch(outcome -> seen.window().containsAll(outcome.window()));
    accept(account, seen);
  }

  /** Runs one operation without faults. */
  private Model run(MemoryScope owner, Model model) {
    Operation operation = operations.next(owner, model);
    Model after = attempt(owner, operation, pick(cluster.instances)).get(0).apply(model);
    everHeld.addAll(after.texts());
    assertThat(observe(owner)).isEqualTo(after);
    return after;
  }

  private void allowRetention(MemoryScope owner) {
    Model seen = observe(owner);
    assertThat(seen).isEqualTo(models.get(owner).expire(cluster.clock.instant(), seen));
    accept(owner, seen);
  }

  private void accept(MemoryScope owner, Model seen) {
    models.put(owner, seen);
    everHeld.addAll(seen.texts());
  }

  private Model observe(MemoryScope owner) {
    try (Engram observer = cluster.observer()) {
      return Observations.of(observer, owner);
    }
  }

  private void check(Engram memory, MemoryScope owner) {
    Model model = models.get(owner);
    assertThat(Observations.of(memory, owner)).isEqualTo(model);
    if (model.episodes().isEmpty()) {
      return;
    }
    String text = pick(model.episodes()).text();
    // The instances are set to fail their turns, so only an observer goes on without the embedder.
    try (Engram observer = cluster.isEmbedderDown ? cluster.observer() : null) {
      assertThat(
              requireNonNullElse(observer, memory)
                  .recall(owner, Query.of(text).allAgents().uncounted().limit(100).budget(100_000))
                  .episodes())
          .extracting(EpisodicEntry::text)
          .contains(text)
          .isSubsetOf(model.texts());
    }
  }

  /** Without faults, all instances agree, erasures complete, and nothing is left of them. */
  private void settle() {
    cluster.clock.advance(Duration.ofMinutes(20));
    cluster.isEmbedderDown = false;
    cluster.instances.forEach(Instance::restart);
    Engram memory = cluster.instances.get(0).memory;
    for (MemoryScope owner : OWNERS) {
      check(memory, owner);
      memory.flush();
      allowRetention(owner);
      Set<String> erased = new HashSet<>(everHeld);
      erased.removeAll(models.get(owner).texts());
      String stored = Fixtures.stored(cluster.store, owner);
      assertThat(erased).noneMatch(stored::contains);
    }
    assertThat(Fixtures.verify(cluster.store, cluster.keys, false).problems()).isEmpty();
    for (MemoryScope owner : OWNERS) {
      cluster.instances.forEach(instance -> check(instance.memory, owner));
      memory.eraseOwner(owner);
      assertThat(cluster.store.blobKeys(Names.journal(owner))).isEmpty();
      assertThat(Fixtures.stored(cluster.store, owner)).doesNotContainPattern("WORD\\d+X");
    }
    assertThat(cluster.catalog).isEmpty();
  }

  private static Set<String> textsOf(List<Entry> commit) {
    Set<String> texts = new HashSet<>();
    for (Entry entry : commit) {
      if (entry instanceof Episode episode) {
        texts.add(episode.text());
      } else if (entry instanceof FactChange fact
          && fact.asserts()
          && !fact.key().equals(Cluster.EXTRACTED)) {
        texts.add(fact.value());
      }
    }
    return texts;
  }

  private int keysDestroyed() {
    return cluster.keys == null ? 0 : cluster.keys.destroyed;
  }

  private static String exported(Engram memory, MemoryScope owner) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      memory.exportTo(owner, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toString(UTF_8);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
