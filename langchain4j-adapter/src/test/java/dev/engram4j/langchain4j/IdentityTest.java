package dev.engram4j.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.EpisodeDraft;
import dev.engram4j.MemoryScope;
import dev.engram4j.testing.StandardError;
import dev.langchain4j.service.TokenStream;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class IdentityTest extends ServiceFixture {
  record Seat(String row, String place) {}

  record Wrapped(Object inner) {}

  @ParameterizedTest
  @EnumSource
  void aUsersNextConversationRecallsAfterARestartAndAnotherUsersDoesNot(Route route) {
    assistant(route).chat(MONDAY, ALLERGY);
    restart();

    assistant(route).chat(FRIDAY, DINNER);
    assertThat(model.lastPrompt()).contains("peanuts");

    assistant(route).chat(MemoryScope.user("bob").conversation("friday"), DINNER);
    assertThat(model.lastPrompt()).isEqualTo("Be brief.\n" + DINNER);
  }

  @ParameterizedTest
  @EnumSource
  void callersWithoutAnIdShareNothingAndTheDeveloperIsToldOnce(Route route) {
    Assistant assistant = assistant(route);

    String log =
        StandardError.during(
            () -> {
              assistant.withoutId(ALLERGY);
              assistant.chat("default", ALLERGY);
              assistant.withoutId(DINNER);
            });

    assertThat(model.lastPrompt()).isEqualTo("Be brief.\n" + DINNER);
    assertThat(log).containsOnlyOnce("@MemoryId");
    assertThat(recorded(MemoryScope.visitor("default"))).isEmpty();
    assertThat(recorded(MemoryScope.user("default"))).isEmpty();
  }

  @Test
  void interleavedStreamsWithoutAnIdCallToolsAndNeverSeeEachOther() {
    Assistant assistant = assistant();
    TokenStream first = assistant.stream("default", "I am Ann.");
    TokenStream second = assistant.stream("default", "I am Bob.");

    model.thenCall("check", "{\"room\": 1}");
    Assistant.join(first);
    assertThat(model.lastPrompt()).contains("Ann", "room 1 is free").doesNotContain("Bob");

    model.thenCall("check", "{\"room\": 2}");
    Assistant.join(second);
    assertThat(model.lastPrompt()).contains("Bob").doesNotContain("Ann", "room 1");
  }

  @Test
  void theStoreAloneSaysWhyAToolCallNeedsAnId() {
    model.thenCall("check", "{\"room\": 1}");

    assertThatThrownBy(() -> assistant(Route.PAIR).withoutId("Is room 1 free?"))
        .hasMessageContaining("@MemoryId");
  }

  @ParameterizedTest
  @EnumSource
  void aPlainIdIsAVisitorAndNotTheUserOfThatName(Route route) {
    assistant(route).chat("42", ALLERGY);

    assistant(route).chat(MemoryScope.user("42").conversation("42"), DINNER);

    assertThat(model.lastPrompt()).doesNotContain("peanuts");
    assertThat(recorded(MemoryScope.visitor("42"))).containsExactly(ALLERGY, "Noted.");
  }

  @ParameterizedTest
  @EnumSource
  void similarAndAwkwardIdsMatchOnlyThemselves(Route route) {
    List<Object> ids =
        List.of(
            MemoryScope.user("u1").conversation("c"),
            MemoryScope.user("u10").conversation("c"),
            MemoryScope.user("b:c").tenant("a").conversation("c"),
            MemoryScope.user("c").tenant("a:b").conversation("c"),
            "it's \"a\"/b: 🛶",
            "x".repeat(300),
            "x".repeat(301),
            new Seat("a, place=b", "c"),
            new Seat("a", "b, place=c"));
    Assistant assistant = assistant(route);
    for (int i = 0; i < ids.size(); i++) {
      assistant.chat(ids.get(i), "My locker code is code" + i + ".");
    }

    for (int i = 0; i < ids.size(); i++) {
      assistant.chat(ids.get(i), "What is my locker code?");
      assertThat(model.lastPrompt())
          .contains("code" + i)
          .doesNotContainPattern("code[^\\D" + i + "]");
    }
  }

  @ParameterizedTest
  @EnumSource
  void numbersUuidsAndRecordsWorkAcrossARestart(Route route) {
    Supplier<List<Object>> ids = () -> List.of(7, new UUID(1, 2), new Seat("F", "12"));
    ids.get().forEach(id -> assistant(route).chat(id, "My id is " + id));
    restart();

    for (Object id : ids.get()) {
      assistant(route).chat(id, "Hello again");
      assertThat(Prompts.text(model.lastMessages().get(1))).isEqualTo("My id is " + id);
    }
  }

  @ParameterizedTest
  @EnumSource
  void anIdWithoutItsOwnToStringIsRefusedWithAdvice(Route route) {
    for (Object id : List.of(new Object(), new byte[1], new Wrapped(new Object()))) {
      assertThatThrownBy(() -> assistant(route).chat(id, "Hello"))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("override toString()");
    }
    assertThat(model.requests).isEmpty();
  }

  @Test
  void aUserWithoutAConversationHasLongTermMemoryAndNoWindow() {
    assistant().chat(ANN, ALLERGY);

    assistant().chat(ANN, DINNER);

    assertThat(model.lastMessages()).hasSize(2);
    assertThat(model.lastPrompt()).contains("peanuts");
  }

  @Test
  void aResolverOnTheCallersThreadDecidesTheOwnerOfAStreamAndItsTools() {
    Map<Thread, MemoryScope> principals = Map.of(Thread.currentThread(), ANN);
    LongTermMemory longTerm =
        longTerm().scopeResolver(id -> principals.get(Thread.currentThread()));
    Assistant assistant = longTerm.attach(builder().tools(longTerm.readWriteTools())).build();
    model.thenCall("memory_set_fact", "{\"key\": \"seat\", \"value\": \"aisle\"}");

    Assistant.join(assistant.stream("monday", "Note my seat."));

    assertThat(recorded(MONDAY)).containsExactly("Note my seat.", "Noted.");
    assertThat(memory.facts(ANN).get("seat").orElseThrow().value()).isEqualTo("aisle");
  }

  @ParameterizedTest
  @EnumSource
  void aDefaultUserOwnsTheCallsThatNameNobody(Route route) {
    Assistant assistant = assistant(route, longTerm().defaultUser("ann"));
    assistant.withoutId(ALLERGY);

    assistant.chat("friday", DINNER);

    assertThat(model.lastPrompt()).contains("peanuts");
    assertThat(recorded(ANN)).hasSize(4);
  }

  @ParameterizedTest
  @EnumSource
  void agentsOfOneUserAreApartButReadASharedSpace(Route route) {
    MemoryScope team = MemoryScope.shared("team");
    assistant(route, longTerm().agent("support")).chat(MONDAY, "Invoice 4471 was charged twice.");
    memory.record(team, EpisodeDraft.event("Finding: the invoice job runs twice at midnight."));
    memory.flush();

    assistant(route, longTerm().agent("coding").alsoRead(team))
        .chat(MONDAY, "Why does the invoice job charge twice?");

    assertThat(model.lastPrompt()).contains("midnight").doesNotContain("4471");
  }

  @Test
  void aSharedSpaceIsReadInTheCallersTenant() {
    MemoryScope team = MemoryScope.shared("team");
    memory.record(team.tenant("acme"), EpisodeDraft.event("The wifi network is called Anvil."));
    memory.record(team.tenant("zeta"), EpisodeDraft.event("The wifi network is called Zebra."));
    memory.flush();

    assistant(Route.ATTACHED, longTerm().alsoRead(team))
        .chat(MONDAY.tenant("acme"), "What is the wifi network called?");

    assertThat(model.lastPrompt()).contains("Anvil").doesNotContain("Zebra");
  }
}
