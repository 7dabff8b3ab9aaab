package dev.engram4j.durability;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.Engram;
import dev.engram4j.MemoryScope;
import dev.engram4j.durability.Model.Message;
import dev.engram4j.durability.Operations.Operation;
import dev.engram4j.internal.journal.OwnerState;
import dev.engram4j.testing.Internals;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The simulation's merges and imports, under faults. Neither may bring back what was taken away.
 */
final class Moves {
  private final Referee referee;
  private final Cluster cluster;
  private final Operations operations;
  private int visitors;

  Moves(Referee referee) {
    this.referee = referee;
    this.cluster = referee.cluster;
    this.operations = referee.operations;
  }

  /** A visitor is merged under faults while it goes on being used, and the merge is run again. */
  void merge(MemoryScope account) {
    MemoryScope visitor = MemoryScope.visitor("visitor" + ++visitors);
    Model guest = visit(visitor);
    Operation meanwhile = operations.next(visitor, guest);
    Operation merge =
        new Operation(
            "merge into " + account.ownerId(),
            at -> at.memory.merge(visitor, account),
            UnaryOperator.identity());
    List<Effect> effects = referee.overlap(visitor, merge, meanwhile).get(1);
    if (!meanwhile.name().startsWith("undo") && !meanwhile.name().startsWith("correct")) {
      assertNoneShown(guest.withheld(), account);
    }
    Set<Set<Message>> outcomes = new HashSet<>();
    List<Model> guests = new ArrayList<>(List.of(guest));
    for (Effect effect : effects) {
      outcomes.add(Set.copyOf(effect.apply(guest).episodes()));
      guests.add(effect.apply(guest));
      // What overlaps a merge that goes through may come after it, and then meets an empty visitor.
      outcomes.add(
          Stream.concat(guest.episodes().stream(), effect.apply(Model.EMPTY).episodes().stream())
              .collect(toSet()));
    }
    Engram memory = referee.pick(cluster.instances).memory;
    boolean isCutShort =
        Internals.cacheOf(memory).read(visitor, OwnerState::forwardedTo).isPresent();
    if (isCutShort && effects.size() == 1) {
      Model left = effects.get(0).apply(guest);
      assertThat(referee.observe(visitor)).isEqualTo(left);
      guests = List.of(referee.run(visitor, left, operations.next(visitor, left)));
      outcomes = Set.of(Set.copyOf(guests.get(0).episodes()));
    }
    memory.merge(visitor, account);
    Model before = referee.models.get(account);
    Model seen = referee.observe(account);
    assertThat(referee.observe(visitor)).isEqualTo(Model.EMPTY);
    assertThat(seen.window()).containsAll(before.window());
    assertThat(seen.episodes()).containsAll(before.episodes());
    assertThat(seen.texts()).containsAll(before.texts()).doesNotHaveDuplicates();
    assertThat(outcomes)
        .contains(seen.episodes().stream().filter(m -> !before.has(m)).collect(toSet()));
    Set<String> values = valuesOf(seen);
    values.removeAll(valuesOf(before));
    assertThat(guests)
        .anyMatch(
            outcome ->
                valuesOf(outcome).equals(values) && seen.window().containsAll(outcome.window()));
    referee.accept(account, seen);
  }

  /** An export is imported to a new owner, which must come to equal the old one. */
  void copy(MemoryScope owner) {
    Model model = referee.models.get(owner);
    MemoryScope twin = MemoryScope.user("twin" + ++visitors);
    Operation restore =
        restore(Fixtures.exported(referee.pick(cluster.instances).memory, owner), twin);
    referee.overlap(twin, restore, null);
    assertNoneShown(model.withheld(), twin);
    referee.attempt(twin, restore, referee.pick(cluster.instances));
    Model seen = referee.observe(twin);
    assertThat(seen.episodes()).containsExactlyElementsOf(model.episodes());
    assertThat(seen.window()).isEqualTo(model.window());
    assertThat(seen.facts()).isEqualTo(model.facts());
    referee.pick(cluster.instances).memory.eraseOwner(twin);
  }

  /** An export is imported after its owner has moved on. Only a retracted turn may return. */
  void importAgain(MemoryScope owner) {
    Model exported = referee.models.get(owner);
    Operation restore =
        restore(Fixtures.exported(referee.pick(cluster.instances).memory, owner), owner);
    operations.giveUpFailedTurn(owner);
    List<Message> mayReturn = new ArrayList<>();
    boolean wasErased = false;
    for (int i = 0; i < 4 && !wasErased; i++) {
      Model earlier = referee.models.get(owner);
      String name = referee.runSome(owner, 1).get(0).name();
      wasErased = name.equals("erase the owner");
      earlier.episodes().stream()
          .filter(m -> name.startsWith("retract") && !referee.models.get(owner).has(m))
          .forEach(mayReturn::add);
    }
    Model before = referee.models.get(owner);
    referee.overlap(owner, restore, null);
    assertNoneShown(before.withheld(), owner);
    referee.attempt(owner, restore, referee.pick(cluster.instances));
    Model seen = referee.observe(owner);
    assertThat(seen.episodes()).containsAll(before.episodes());
    assertThat(seen.window()).containsAll(before.window());
    assertThat(seen.facts()).isEqualTo(wasErased ? exported.facts() : before.facts());
    List<Message> back = seen.episodes().stream().filter(m -> !before.has(m)).toList();
    // A turn whose key has been used again comes back under another.
    assertThat(back)
        .usingRecursiveFieldByFieldElementComparatorIgnoringFields("turn")
        .isSubsetOf(exported.episodes());
    if (!wasErased) {
      assertThat(back)
          .extracting(Message::id)
          .isSubsetOf(mayReturn.stream().map(Message::id).toList());
    }
    referee.accept(owner, seen);
  }

  /** Gives a visitor a past, which often has a request. */
  private Model visit(MemoryScope visitor) {
    Model guest = referee.run(visitor, Model.EMPTY, operations.turn(visitor, Model.EMPTY));
    for (int i = 0; i < 3; i++) {
      Model now = guest;
      Optional<Operation> request =
          referee.random.nextInt(3) == 0
              ? operations.requests.plain(visitor, now)
              : Optional.empty();
      guest = referee.run(visitor, now, request.orElseGet(() -> operations.next(visitor, now)));
    }
    return guest;
  }

  /** Even a move that is cut short shows nothing that is withheld. */
  private void assertNoneShown(List<Message> withheld, MemoryScope target) {
    try (Engram observer = cluster.observer()) {
      assertThat(Observations.episodes(observer, target))
          .noneMatch(m -> withheld.stream().anyMatch(other -> other.withheldBy("").equals(m)));
    }
  }

  private static Set<String> valuesOf(Model model) {
    return model.facts().stream()
        .map(Model.Value::value)
        .collect(HashSet::new, Set::add, Set::addAll);
  }

  private static Operation restore(String export, MemoryScope owner) {
    return new Operation(
        "import", at -> Fixtures.restore(at.memory, export, owner), UnaryOperator.identity());
  }
}
