package dev.engram4j.durability;

import static dev.engram4j.durability.Fixtures.ANN;
import static dev.engram4j.durability.Fixtures.BOB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.durability.Cluster.Instance;
import dev.engram4j.durability.Model.Message;
import dev.engram4j.durability.Operations.Operation;
import dev.engram4j.internal.erase.ErasureSweeper;
import dev.engram4j.internal.journal.OwnerJournal;
import dev.engram4j.internal.store.format.Entry;
import dev.engram4j.internal.store.format.Episode;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.Names;
import dev.engram4j.spi.store.Store;
import dev.engram4j.testing.Internals;
import dev.engram4j.testing.LossyStore;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Random operations and requests to forget, which a {@link Referee} checks. In between, the store
 * loses its newest writes, an instance loses the store, commits are damaged, owners are moved and
 * the embedder fails.
 */
final class Simulation {
  private static final int STEPS = 80;
  private static final List<MemoryScope> OWNERS = List.of(ANN, BOB);

  private final Random random;

  private final Cluster cluster;
  private final Operations operations;
  private final Map<MemoryScope, Model> models;

  private final Set<String> everHeld;
  private final List<String> history;
  private final Referee referee;
  private final Moves moves;
  private final Failovers failovers;
  private final Outages outages;

  private Simulation(LossyStore lossy, long seed) {

    random = new Random(seed * 0x9E3779B97F4A7C15L);
    referee = new Referee(lossy.store(), random);
    moves = new Moves(referee);
    failovers = new Failovers(referee, lossy);
    outages = new Outages(referee);
    cluster = referee.cluster;
    operations = referee.operations;
    models = referee.models;
    everHeld = referee.everHeld;
    history = referee.history;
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
    failovers.checkpoint();
    cluster.isEmbedderDown =
        random.nextInt(cluster.isEmbedderDown ? 3 : 20) == 0 ^ cluster.isEmbedderDown;
    MemoryScope owner = referee.pick(OWNERS);
    Runnable step =
        switch (random.nextInt(38)) {
          case 0 -> () -> failovers.run(owner, true);
          case 1 -> () -> damage(owner);
          case 2 -> () -> moves.merge(owner);
          case 3 -> () -> moves.importAgain(owner);
          case 4 -> () -> moves.copy(owner);
          case 5 -> () -> referee.operate(owner, sayYes(owner, false));
          case 6 -> () -> waitInQueue(owner);
          case 7 -> () -> outages.run(owner, () -> {});
          case 8 -> () -> outages.run(owner, () -> failovers.run(owner, false));
          default -> () -> referee.operate(owner, operations.next(owner, models.get(owner)));
        };
    Set<String> requests = models.get(owner).requests();
    step.run();
    boolean hasRuled = !requests.equals(models.get(owner).requests());
    for (Instance instance : cluster.instances) {
      if (instance.hasCrashed || random.nextInt(60) == 0) {
        instance.restart();
      } else if (hasRuled || random.nextInt(6) == 0) {
        referee.check(instance.memory, owner);
      }
    }
  }

  /** The user asks for everything to be forgotten. Returns the yes to the assistant's question. */
  private Operation sayYes(MemoryScope owner, boolean waits) {
    List<Message> asking = operations.requests.askForEverything(owner);
    referee.accept(
        owner, referee.run(owner, models.get(owner), operations.requests.record(owner, asking)));
    return operations.requests.yes(owner, asking, models.get(owner), waits);
  }

  /** A request waits for the store while other instances go on. An erasure of its chat stops it. */
  private void waitInQueue(MemoryScope owner) {
    Operation request =
        operations
            .requests
            .plain(owner, models.get(owner))
            .filter(any -> random.nextInt(3) > 0)
            .orElseGet(() -> sayYes(owner, true));

    operations.giveUpFailedTurn(owner);
    Instance waiting = cluster.queueing();
    waiting.cutOff();
    referee.attempt(owner, request, waiting);
    boolean isStopped =
        referee.runSome(owner, random.nextInt(3)).stream()
            .anyMatch(other -> Outages.stops(other, request));
    history.add("the request leaves the queue");
    waiting.reconnect();
    waiting.memory.flush();
    waiting.memory.close();
    Model before = models.get(owner);
    Model seen = referee.observe(owner);
    Effect effect = isStopped ? Effect.NONE : request.effect();
    UnaryOperator<Model> retention = model -> model.expire(cluster.clock.instant(), seen);
    assertThat(seen)
        .isIn(retention.apply(effect.apply(before)), effect.apply(retention.apply(before)));
    referee.accept(owner, seen);
  }

  /** One commit is damaged. Verify names it, and its repair costs nothing but what it held. */
  private void damage(MemoryScope owner) {
    String journal = Names.journal(owner);
    Engram memory = referee.pick(cluster.instances).memory;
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
        assertThat(Fixtures.exported(instance.memory, owner))
            .isEqualTo(Fixtures.exported(observer, owner));
      }
    }
    // The model has no room for what outlives its lost episode: messages of windows, and facts.
    Internals.cacheOf(memory)
        .read(owner, state -> List.copyOf(state.windows().conversations()))
        .forEach(memory.chat().windows()::clear);
    Stream.concat(
            Observations.facts(memory, owner).stream(),
            memory.forgetRequests(owner).stream().flatMap(one -> one.covered().facts().stream()))
        .filter(
            fact ->
                fact.key().equals(Cluster.EXTRACTED)
                    && !episodes.stream().map(Message::id).toList().containsAll(fact.episodeIds()))
        .forEach(fact -> memory.erase(fact.scope(), fact.id()));
    Model seen = referee.observe(owner);
    assertThat(seen.texts())
        .containsExactlyElementsOf(
            models.get(owner).texts().stream().filter(text -> !held.contains(text)).toList());
    referee.accept(owner, seen);
    failovers.forgetCheckpoints();
  }

  /** Without faults, all instances agree, erasures complete, and nothing is left of them. */
  private void settle() {
    cluster.clock.advance(Duration.ofMinutes(20));
    cluster.isEmbedderDown = false;
    cluster.instances.forEach(Instance::restart);
    Engram memory = cluster.instances.get(0).memory;
    for (MemoryScope owner : OWNERS) {
      referee.check(memory, owner);
      memory.flush();
      referee.allowRetention(owner);
      Set<String> erased = new HashSet<>(everHeld);
      erased.removeAll(models.get(owner).texts());
      String stored = Fixtures.stored(cluster.store, owner);
      assertThat(erased).noneMatch(stored::contains);
    }
    assertThat(Fixtures.verify(cluster.store, cluster.keys, false).problems()).isEmpty();
    for (MemoryScope owner : OWNERS) {
      cluster.instances.forEach(instance -> referee.check(instance.memory, owner));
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
}
