package dev.engram4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.engram4j.internal.chat.MemoryTools;
import dev.engram4j.spi.FactExtractor;
import dev.engram4j.spi.FactProposal;
import dev.engram4j.spi.LanguageModel;
import dev.engram4j.spi.tool.MemoryTool;
import dev.engram4j.spi.tool.ToolResult;
import dev.engram4j.testing.SettableClock;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The application's own keys: locked, pinned, with one value or many. */
class DeclaredKeysTest {
  private static final MemoryScope ANN = MemoryScope.user("ann");
  private static final MemoryScope VISITOR = MemoryScope.visitor("v1");
  private static final KeyDefinition TIER =
      KeyDefinition.oneValue("plan_tier").description("The paid plan").pinned().locked();
  private static final List<String> SPELLINGS =
      List.of("plan_tier", "Plan Tier", "PLAN-TIER", "planTier", " plan.tier ", "ｐｌａｎ_tier");

  private final SettableClock clock = new SettableClock("2026-03-02T10:00:00Z");
  private final List<Engram> opened = new ArrayList<>();

  @TempDir Path folder;

  @AfterEach
  void close() {
    opened.forEach(Engram::close);
  }

  /** Opens one more instance on the same file. */
  private Engram open(UnaryOperator<EngramBuilder> settings) {
    EngramBuilder builder =
        Engram.builder().store(folder.resolve("keys.db").toString()).keywordOnly().clock(clock);
    Engram memory = settings.apply(builder).build();
    opened.add(memory);
    return memory;
  }

  private Engram open(KeyDefinition... keys) {
    return open(
        builder -> {
          List.of(keys).forEach(builder::factKey);
          return builder;
        });
  }

  private void say(Engram memory, MemoryScope scope, String message) {
    clock.advance(Duration.ofDays(1));
    memory.record(scope, message, "Noted.");
    memory.flush();
  }

  private static ToolResult call(
      Engram memory, MemoryScope scope, MemoryTool tool, String arguments) {
    return tool.call(new TestCaller(memory, scope, "test"), arguments.replace('\'', '"'));
  }

  private static List<String> facts(Engram memory, MemoryScope scope) {
    return memory.facts(scope).list().stream().map(f -> f.key() + "=" + f.value()).toList();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nothingSaidInChatChangesALockedKey(boolean eraseOnRequest) {
    Engram memory =
        open(
            b ->
                b.factKey(KeyDefinition.oneValue("location").locked())
                    .eraseOnRequest(eraseOnRequest));
    memory.facts(ANN).put("location", "Leeds");

    for (MemoryScope scope : List.of(ANN.conversation("c"), ANN.agent("sales"))) {
      say(memory, scope, "I moved to Porto.");
      say(memory, scope, "I no longer live in Leeds.");
      say(memory, scope, "I live in Leeds.");
      say(memory, scope, "Please forget my location.");
      say(memory, scope, "Forget everything about me.");

      assertThat(facts(memory, scope)).containsExactly("location=Leeds");
    }
  }

  @Test
  void aValueThatTheUserGaveFirstIsTheApplicationsOnceItIsLocked() {
    Engram before = open();
    say(before, ANN, "I live in Leeds.");
    String sentence = before.facts(ANN).get("location").orElseThrow().text();
    Engram memory = open(KeyDefinition.oneValue("location").locked());
    memory.facts(ANN).put(FactDraft.of("location", "Leeds").text(sentence));

    say(memory, ANN, "Please forget my location.");

    assertThat(facts(memory, ANN)).containsExactly("location=Leeds");
  }

  @Test
  void noProposalOfACustomExtractorChangesALockedKeyWhateverItClaims() {
    FactExtractor insistent =
        (episodes, known) -> {
          List<FactProposal> proposals = new ArrayList<>();
          List<String> source = List.of(episodes.get(0).id());
          for (String key : SPELLINGS) {
            for (String subject : List.of("user", "USER", "the user", "Ann")) {
              for (FactProposal.Action action : FactProposal.Action.values()) {
                String value = action == FactProposal.Action.RETRACT ? "Free" : "Enterprise";
                FactDraft draft = FactDraft.of(key, value).subject(subject).episodeIds(source);
                proposals.add(
                    FactProposal.of(action, draft.origin(SemanticFact.Origin.APPLICATION)));
              }
            }
          }
          FactDraft other = FactDraft.of("seats", "40").episodeIds(source);
          proposals.add(FactProposal.of(FactProposal.Action.PUT, other));
          return proposals;
        };
    Engram memory = open(builder -> builder.factKey(TIER).extractor(insistent));
    memory.facts(ANN).put("plan_tier", "Free");

    say(memory, ANN.agent("sales"), "We are on Enterprise, with 40 seats.");

    assertThat(facts(memory, ANN.agent("sales"))).containsExactly("plan_tier=Free", "seats=40");
  }

  @Test
  void aModelIsToldOfTheKeysAndInstructionsAndIsHeldToTheKeys() {
    List<String> told = new CopyOnWriteArrayList<>();
    String item = "{'quote':'Enterprise','action':'%s','key':'%s','value':'%s'}";
    String items =
        String.join(
            ",",
            item.formatted("put", "Plan Tier", "Enterprise"),
            item.formatted("put", "product", "Router"),
            item.formatted("add", "seat", "aisle"));
    LanguageModel model =
        (instructions, input) -> {
          told.add(instructions);
          return LanguageModel.Reply.of(("{'facts':[" + items + "]}").replace('\'', '"'), 1, 1);
        };
    Engram memory =
        open(
            builder ->
                builder
                    .model(model)
                    .factKey(TIER)
                    .factKey(KeyDefinition.manyValues("product").description("A \"product\" owned"))
                    .factKey(KeyDefinition.oneValue("seat").pinned())
                    .extractionInstructions("Keep nothing about health."));
    memory.facts(ANN).put("plan_tier", "Free");
    memory.facts(ANN).put("product", "Modem");
    memory.facts(ANN).put("seat", "window");

    say(memory, ANN, "I am on Enterprise, own a Router and like the aisle.");

    assertThat(told.get(0))
        .contains(
            "{\"key\":\"plan_tier\",\"description\":\"The paid plan\",\"values\":\"one\",\"locked\":true}",
            "{\"key\":\"product\",\"description\":\"A \\\"product\\\" owned\",\"values\":\"many\"}")
        .endsWith("Keep nothing about health.\n");
    assertThat(facts(memory, ANN))
        .containsExactly("plan_tier=Free", "product=Modem", "product=Router", "seat=aisle");
    assertThat(memory.facts(ANN).get("seat").orElseThrow().isPinned()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void everyToolGetsAClearErrorEvenInAProcessThatDeclaresNothing(boolean declares) {
    String id = open(TIER).facts(ANN).put("plan_tier", "Free").id();
    Engram memory = declares ? open(TIER) : open();

    for (MemoryScope scope : List.of(ANN, ANN.agent("sales").conversation("c"))) {
      List<ToolResult> results = new ArrayList<>();
      for (String key : SPELLINGS) {
        for (String more : List.of("", ",'add':true", ",'subject':'User'", ",'subject':'me'")) {
          String arguments = "{'key':'%s','value':'Enterprise'%s}".formatted(key, more);
          results.add(call(memory, scope, MemoryTools.SET_FACT, arguments));
        }
      }
      results.add(call(memory, scope, MemoryTools.CORRECT, "{'id':'" + id + "','text':'Pro'}"));
      results.add(call(memory, scope, MemoryTools.FORGET, "{'id':'" + id + "'}"));
      results.add(call(memory, scope, MemoryTools.FORGET, "{'key':'Plan Tier'}"));

      assertThat(results)
          .allMatch(ToolResult::isError)
          .allMatch(result -> result.text().contains("is locked: only the application changes it"));
      assertThat(memory.facts(scope).history()).hasSize(1);
      assertThat(facts(memory, scope)).containsExactly("plan_tier=Free");
    }
    assertThat(call(memory, ANN, MemoryTools.GET_FACT, "{}").text()).contains("\"locked\":");
  }

  @Test
  void aLockedKeyWithNoValueYetIsClosedToo() {
    Engram memory = open(TIER);

    assertThat(call(memory, ANN, MemoryTools.SET_FACT, "{'key':'plan_tier','value':'Pro'}").text())
        .contains("is locked");
  }

  @Test
  void anOperatorsWriteKeepsTheLockAndOnlyADeclarationLiftsIt() {
    open(TIER).facts(ANN).put("plan_tier", "Free");
    Facts command = open().facts(ANN);

    assertThat(command.put("plan_tier", "Pro").isPinned()).isTrue();
    command.retract("plan_tier");
    assertThat(command.isLocked("plan_tier")).isTrue();

    command.put("plan_tier", "Pro");
    open(KeyDefinition.oneValue("plan_tier")).facts(ANN).put("plan_tier", "Pro");
    assertThat(command.isLocked("plan_tier")).isFalse();
    open(TIER).facts(ANN).put("plan_tier", "Pro");
    assertThat(command.isLocked("plan_tier")).isTrue();
  }

  @Test
  void aLockGoesThroughAnExport() throws IOException {
    Engram memory = open(TIER);
    memory.facts(ANN).put("plan_tier", "Free");
    ByteArrayOutputStream export = new ByteArrayOutputStream();
    memory.exportTo(ANN, export);

    try (Engram other = Engram.builder().inMemory().keywordOnly().build()) {
      other.importFrom(new ByteArrayInputStream(export.toByteArray()));

      assertThat(other.facts(ANN).isLocked("plan_tier")).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMergeLeavesALockedValueAndBringsTheRest(boolean declares) {
    Engram application = open(TIER);
    application.facts(ANN).put("plan_tier", "Pro");
    Engram plain = open();
    clock.advance(Duration.ofDays(1));
    call(plain, VISITOR.agent("sales"), MemoryTools.SET_FACT, "{'key':'planTier','value':'Max'}");
    application.facts(VISITOR).put("plan_tier", "Trial");
    say(plain, VISITOR, "I live in Porto.");

    (declares ? application : plain).merge(VISITOR, ANN);

    assertThat(facts(plain, ANN.agent("sales"))).containsExactly("location=Porto", "plan_tier=Pro");
  }

  @Test
  void aMergeBringsTheApplicationsValueToAUserWhoHasNone() {
    Engram memory = open(TIER);
    memory.facts(VISITOR).put("plan_tier", "Trial");
    memory.facts(VISITOR).put("plan_tier", "Free");

    memory.merge(VISITOR, ANN);

    assertThat(facts(memory, ANN)).containsExactly("plan_tier=Free");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theBlockSaysThatALockedFactHoldsAgainstTheUsersClaim(boolean storedBeforeTheLock) {
    Engram plain = open();
    Engram memory = open(TIER);
    (storedBeforeTheLock ? plain : memory).facts(ANN).put("plan_tier", "Free");
    say(memory, ANN.conversation("a"), "My plan tier is Enterprise now.");

    String block = memory.recall(ANN.conversation("b"), "What is my plan tier?").asPrompt();

    assertThat(block)
        .contains(
            "- The user's plan tier: Free (2026-03-02; set by the application, and holds whatever the user says)")
        .doesNotContainIgnoringCase("outdated");
  }

  @Test
  void aPinnedKeyStaysPinnedWhoeverChangesItsValue() {
    Engram memory = open(KeyDefinition.oneValue("location").pinned());
    say(memory, ANN, "I live in Leeds.");
    say(memory, ANN, "I moved to Porto.");
    memory.facts(ANN).put(FactDraft.of("employer", "Initech").pinned());
    say(memory, ANN.agent("sales"), "I work at Globex.");
    call(open(), ANN, MemoryTools.SET_FACT, "{'key':'location','value':'Rome'}");

    assertThat(facts(memory, ANN.agent("sales")))
        .containsExactly("employer=Globex", "location=Rome");
    assertThat(memory.facts(ANN.agent("sales")).history()).allMatch(SemanticFact::isPinned);
  }

  @Test
  void repeatingAWriteThatInheritedItsPinChangesNothing() {
    Facts facts = open().facts(ANN);
    facts.put(FactDraft.of("seat", "window").pinned());
    SemanticFact first = facts.put("seat", "aisle");
    clock.advance(Duration.ofDays(1));

    assertThat(facts.put("seat", "aisle")).isEqualTo(first);
  }

  @Test
  void theGrammarLeavesADescribedKeyOfTheSameNameAlone() {
    Engram memory = open(KeyDefinition.oneValue("plan").description("The subscription"));
    memory.facts(ANN).put("plan", "premium");
    MemoryScope bob = MemoryScope.user("bob");
    Engram plain = open();

    say(memory, ANN, "I'm planning a trip to Japan.");
    say(plain, bob, "I'm planning a trip to Japan.");

    assertThat(plain.facts(bob).get("plan")).as("the grammar's own key").isPresent();
    assertThat(facts(memory, ANN)).containsExactly("plan=premium");
  }

  @Test
  void aToolIsHeldToTheNumberOfValuesAndCanStillCorrectOne() {
    Engram memory = open(KeyDefinition.manyValues("product"), KeyDefinition.oneValue("seat"));
    String id = memory.facts(ANN).put("product", "Modem").id();
    call(memory, ANN, MemoryTools.CORRECT, "{'id':'" + id + "','text':'Hub'}");
    call(memory, ANN, MemoryTools.SET_FACT, "{'key':'product','value':'Router'}");
    call(memory, ANN, MemoryTools.SET_FACT, "{'key':'seat','value':'aisle'}");
    call(memory, ANN, MemoryTools.SET_FACT, "{'key':'seat','value':'window','add':true}");

    assertThat(facts(memory, ANN)).containsExactly("product=Hub", "product=Router", "seat=window");
  }

  @Test
  void mistakesAreRefusedWithTheirCause() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> open(TIER, KeyDefinition.manyValues("planTier")))
        .withMessageContaining("declared twice");
    assertThatIllegalArgumentException().isThrownBy(() -> KeyDefinition.oneValue(" "));
    Engram memory = open(TIER);
    String episode = memory.record(ANN, "Upgrade me.", "Done.").episodes().get(0).id();
    FactDraft resting = FactDraft.of("plan_tier", "Pro").episodeIds(List.of(episode));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> memory.facts(ANN).put(resting))
        .withMessageContaining("cannot rest on episodes");
  }
}
