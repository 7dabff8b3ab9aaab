package dev.engram4j.internal.facts;

import static org.assertj.core.api.Assertions.assertThat;

import dev.engram4j.FactDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.SemanticFact;
import dev.engram4j.internal.store.format.FactChange;
import dev.engram4j.internal.store.format.FactChange.Operation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class LifecyclePropertiesTest {
  private static final int LAST_SECOND = 30;

  /** A statement at a second; a lifetime of 0 means no expiry. */
  record Said(Operation action, String value, int second, int lifetime, int conversation) {}

  @Provide
  Arbitrary<List<FactChange>> histories() {
    return Combinators.combine(
            Arbitraries.of(Operation.class),
            Arbitraries.of("a", "A", "b", "c"),
            Arbitraries.integers().between(0, LAST_SECOND),
            Arbitraries.of(0, 0, 0, 2, 9),
            Arbitraries.integers().between(0, 3))
        .as(Said::new)
        .list()
        .ofMaxSize(20)
        .map(LifecyclePropertiesTest::statements);
  }

  @Property(seed = "1", tries = 300)
  void theOrderOfArrivalDoesNotMatter(
      @ForAll("histories") List<FactChange> history, @ForAll long seed) {
    List<FactChange> shuffled = new ArrayList<>(history);
    Collections.shuffle(shuffled, new Random(seed));

    assertThat(Lifecycle.fold(shuffled)).isEqualTo(Lifecycle.fold(history));
  }

  @Property(seed = "2", tries = 300)
  void atEveryMomentTheFactsThatHoldAreThoseOfAPlainReplay(
      @ForAll("histories") List<FactChange> history) {
    List<Fact> facts = Lifecycle.fold(history).stream().map(FactHistory::fact).toList();
    for (int second = 0; second <= LAST_SECOND + 10; second++) {
      Instant moment = Instant.ofEpochSecond(second);
      List<String> holding =
          facts.stream()
              .filter(fact -> !fact.validFrom().isAfter(moment))
              .filter(fact -> fact.at(moment).status() == SemanticFact.Status.CURRENT)
              .map(fact -> fact.value().toLowerCase(Locale.ROOT))
              .toList();

      assertThat(holding)
          .as("at %s", second)
          .containsExactlyInAnyOrderElementsOf(replay(history, moment));
    }
  }

  @Property(seed = "3", tries = 300)
  void everyAssertionIsTheSourceOfExactlyOneFact(@ForAll("histories") List<FactChange> history) {
    assertThat(
            Lifecycle.fold(history).stream().flatMap(folded -> folded.fact().episodeIds().stream()))
        .containsExactlyInAnyOrderElementsOf(
            history.stream().filter(FactChange::asserts).map(FactChange::episodeId).toList());
  }

  @Property(seed = "4", tries = 300)
  void confidenceRisesOnlyWithAnotherConversation(@ForAll("histories") List<FactChange> history) {
    for (FactHistory folded : Lifecycle.fold(history)) {
      double stated = folded.changes().get(0).confidence();
      long conversations =
          folded.changes().stream()
              .filter(FactChange::asserts)
              .map(FactChange::scope)
              .distinct()
              .count();

      assertThat(folded.fact().confidence()).isBetween(stated, 1.0);
      assertThat(folded.fact().confidence() > stated).isEqualTo(conversations > 1);
    }
  }

  @Property(seed = "5", tries = 500)
  void aLedgerThatIsReadBetweenChangesAgreesWithOneFoldOfThemAll(
      @ForAll("histories") List<FactChange> history, @ForAll boolean inOrder) {
    List<FactChange> arriving =
        inOrder ? history.stream().sorted(Lifecycle.ORDER).toList() : history;
    KeyLedger ledger = new KeyLedger();
    for (int count = 1; count <= arriving.size(); count++) {
      FactChange next = arriving.get(count - 1);
      List<FactHistory> whole = Lifecycle.fold(arriving.subList(0, count));
      Instant from = next.saidAt();
      List<FactHistory> wanted =
          whole.stream()
              .filter(life -> life.fact().holds(from) || life.changes().contains(next))
              .toList();

      assertThat(ledger.livesFrom(from, List.of(next))).containsAll(wanted).isSubsetOf(whole);
      ledger.add(next);
      assertThat(ledger.lives()).isEqualTo(whole);
      Instant later = from.plusSeconds(1);
      assertThat(ledger.livesFrom(later, List.of()))
          .filteredOn(life -> life.fact().holds(later))
          .isEqualTo(whole.stream().filter(life -> life.fact().holds(later)).toList());
    }
  }

  private static List<String> replay(List<FactChange> history, Instant moment) {
    Map<String, Instant> ends = new HashMap<>();
    for (FactChange statement : history.stream().sorted(Lifecycle.ORDER).toList()) {
      String value = statement.value().toLowerCase(Locale.ROOT);
      if (statement.saidAt().isAfter(moment)) {
        break;
      }
      if (statement.action() == Operation.PUT) {
        ends.clear();
      }
      if (statement.asserts()) {
        ends.put(value, statement.expiresAt() == null ? Instant.MAX : statement.expiresAt());
      } else if (statement.action() == Operation.RETRACT
          || statement.action() == Operation.SUPERSEDE) {
        ends.remove(value);
      }
    }
    return ends.keySet().stream().filter(value -> ends.get(value).isAfter(moment)).toList();
  }

  private static List<FactChange> statements(List<Said> history) {
    List<FactChange> statements = new ArrayList<>();
    for (Said said : history) {
      int serial = statements.size() + 1;
      Instant time = Instant.ofEpochSecond(said.second);
      FactDraft draft = FactDraft.of("key", said.value);
      MemoryScope scope = MemoryScope.user("ann").conversation("c" + said.conversation);
      statements.add(
          FactChanges.of(
              said.action,
              said.lifetime == 0 ? draft : draft.expiresAt(time.plusSeconds(said.lifetime)),
              SemanticFact.Origin.STATED,
              new FactChanges.Occasion(serial, serial, scope, time, time, "e" + serial),
              UnaryOperator.identity()));
    }
    return statements;
  }
}
