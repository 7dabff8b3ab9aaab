package dev.engram4j.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.MemoryScope;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.ReactiveSecurityContextHolder;
import org.springframework.security.core.context.SecurityContextHolder;

class IdentityTest extends AppTestBase {
  @AfterEach
  void signOut() {
    SecurityContextHolder.clearContext();
  }

  @ParameterizedTest
  @EnumSource
  void aUserIsRememberedInANewConversationAfterARestartAndNobodyElseIs(Mode mode) {
    App app = start();
    mode.send(app.as("ann", "monday").user(ALLERGY));
    app = restart(app);

    mode.send(app.as("ann", "friday").user(DIET));
    assertThat(provider.last().lastText()).contains("peanuts").endsWith(DIET);
    mode.send(app.as("bob", "friday").user(DIET));
    assertThat(provider.last().texts()).containsExactly(DIET);
  }

  @Test
  void callsWithoutIdsShareNothingAndAreAdvisedOnce() {
    App app = start();
    try (Logs logs = new Logs()) {
      app.say(null, null, ALLERGY);
      app.say(null, "default", ALLERGY);
      app.say("default", " ", ALLERGY);
      app.bean(ChatMemory.class).add("default", new UserMessage(ALLERGY));

      assertThat(app.say(null, null, DIET).texts()).containsExactly(DIET);
      assertThat(app.say(null, "default", DIET).texts()).containsExactly(DIET);
      assertThat(app.bean(ChatMemory.class).get("default")).isEmpty();
      assertThat(app.memory().chat().windows().all()).isEmpty();
      assertThat(logs.containing("engram4j_user_id")).hasSize(1);
    }
  }

  @Test
  void aDefaultUserOwnsCallsThatNameNobody() {
    App app = start("engram4j.default-user=ann");
    app.say(null, null, ALLERGY);
    app.bean(ChatMemory.class).add("default", new UserMessage("Hello"));

    assertThat(app.say(null, "friday", DIET).lastText()).contains("peanuts");
    assertThat(app.say("bob", "friday", DIET).texts()).containsExactly(DIET);
    assertThat(textsOf(app.bean(ChatMemory.class).get("default"))).containsExactly("Hello");
  }

  @Test
  void aUserAloneHasLongTermMemoryAndNoWindow() {
    App app = start();
    app.say("ann", null, ALLERGY);

    assertThat(app.say("ann", null, DIET).texts()).singleElement().asString().contains("peanuts");
  }

  @Test
  void aConversationIsNotTheUserOfTheSameId() {
    App app = start();
    app.say(null, "42", ALLERGY);

    assertThat(app.say("42", "42", DIET).texts()).containsExactly(DIET);
    assertThat(app.say(null, "42", DIET).texts()).startsWith(ALLERGY, "Noted.");
  }

  @Test
  void idsMatchOnlyThemselves() {
    App app = start();
    List<String> users =
        List.of(
            "u1",
            "u10",
            "u1 ",
            "U1",
            "o'\"x",
            "a/b",
            "a:b",
            "🥜",
            "u".repeat(300),
            "u".repeat(299));
    for (String user : users) {
      String secret = "My locker code is " + users.indexOf(user) + "x77.";
      assertThat(app.say(user, "shared", secret).texts()).containsExactly(secret);
    }

    for (String user : users) {
      assertThat(app.texts(MemoryScope.user(user)))
          .containsExactly("My locker code is " + users.indexOf(user) + "x77.", "Noted.");
    }
    String id = app.episodes(MemoryScope.user("u1")).get(0).id();
    assertThat(app.memory().erase(MemoryScope.user("u10"), id).episodes()).isZero();
  }

  @Test
  void tenantAndUserCannotBeTradedForEachOther() {
    App app = start();
    app.as("b:c", "chat").advisors(param("engram4j_tenant_id", "a")).user(ALLERGY).call().content();
    app.as("c", "chat").advisors(param("engram4j_tenant_id", "a:b")).user(DIET).call().content();

    assertThat(provider.last().texts()).containsExactly(DIET);
    assertThat(app.texts(MemoryScope.user("b:c").tenant("a"))).contains(ALLERGY);
  }

  @Test
  void metadataNamedLikeAnOwnerMovesNothing() {
    App app = start();
    Message message =
        UserMessage.builder()
            .text(ALLERGY)
            .metadata(Map.of("engram4j_user_id", "bob", "owner", "bob"))
            .build();
    app.as("ann", "chat").messages(message).call().content();

    assertThat(app.texts(MemoryScope.user("bob"))).isEmpty();
    assertThat(app.texts(ANN)).contains(ALLERGY);
  }

  @Test
  void numbersAndUuidsAreIdsAndObjectsWithoutATextAreRefused() {
    App app = start();
    UUID conversation = UUID.randomUUID();
    app.as(null, null)
        .advisors(
            param("engram4j_user_id", 7).andThen(param(ChatMemory.CONVERSATION_ID, conversation)))
        .user(ALLERGY)
        .call()
        .content();

    assertThat(app.say("7", conversation.toString(), DIET).texts()).startsWith(ALLERGY);
    assertThatThrownBy(
            () ->
                app.as(null, null)
                    .advisors(param("engram4j_user_id", new Object()))
                    .user(DIET)
                    .call()
                    .content())
        .hasMessageContainingAll("engram4j_user_id", "toString");
  }

  @ParameterizedTest
  @CsvSource({
    "engram4j_profile, robot",
    "engram4j_recall, maybe",
    "engram4j_zone, Mars",
    "engram4j_tools, all",
    "engram4j_query, text",
    "engram4j_scope, ann"
  })
  void aParameterThatMakesNoSenseIsRefusedByName(String name, String value) {
    App app = start("engram4j.in-memory=true");

    assertThatThrownBy(
            () -> app.as("ann", "chat").advisors(param(name, value)).user(DIET).call().content())
        .hasMessageContaining(name);
    assertThat(provider.requests()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void theSignedInUserOwnsAConversationUnlessTheCallNamesAnother(Mode mode) {
    App app = start("engram4j.users-from-security=true");
    SecurityContextHolder.getContext().setAuthentication(signedIn("ann"));
    mode.send(app.as(null, "monday").user(ALLERGY));
    mode.send(app.as("bob", "monday").user("Hello"));
    mode.send(app.as(null, null).user("Classify this ticket."));

    assertThat(app.texts(ANN)).containsExactly(ALLERGY, "Noted.");
    assertThat(app.texts(MemoryScope.user("bob"))).containsExactly("Hello", "Noted.");
  }

  @ParameterizedTest
  @EnumSource
  void springAisOwnUserParameterCountsUnlessOursNamesTheOwner(Mode mode) {
    App app = start();
    var session = param("chat_memory_user_id", "ann");
    SecurityContextHolder.getContext().setAuthentication(signedIn("gateway"));
    mode.send(app.as(null, "monday").advisors(session).user(ALLERGY));
    mode.send(app.as("bob", "monday").advisors(session).user("Hello"));
    mode.send(
        app.as(null, "monday")
            .advisors(session)
            .advisors(param(EngramParams.SCOPE, MemoryScope.user("cy")))
            .user("Hi"));

    assertThat(app.texts(ANN)).containsExactly(ALLERGY, "Noted.");
    assertThat(app.texts(MemoryScope.user("bob"))).containsExactly("Hello", "Noted.");
    assertThat(app.texts(MemoryScope.user("cy"))).containsExactly("Hi", "Noted.");
  }

  @Test
  void theReactiveSecurityContextOutranksTheThreads() {
    App app = start("engram4j.users-from-security=true");
    SecurityContextHolder.getContext().setAuthentication(signedIn("bob"));
    app.as(null, "monday").user(ALLERGY).stream()
        .content()
        .contextWrite(ReactiveSecurityContextHolder.withAuthentication(signedIn("ann")))
        .blockLast();

    assertThat(app.texts(ANN)).contains(ALLERGY);
    assertThat(app.texts(MemoryScope.user("bob"))).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void anonymousVisitorsShareNothing(Mode mode) {
    App app = start();
    SecurityContextHolder.getContext()
        .setAuthentication(
            new AnonymousAuthenticationToken(
                "key", "anonymousUser", AuthorityUtils.createAuthorityList("ROLE_ANONYMOUS")));
    mode.send(app.as(null, "first").user(ALLERGY));
    mode.send(app.as(null, "second").user(DIET));

    assertThat(provider.last().texts()).containsExactly(DIET);
    assertThat(app.texts(MemoryScope.visitor("first"))).contains(ALLERGY);
  }

  @Test
  void agentsAreKeptApartAndMeetInASharedSpace() {
    App app = start();
    String question = "Which port does the staging database use?";
    app.as("ann", "run-1")
        .advisors(param("engram4j_agent_id", "support"))
        .user("The staging database uses port 6543.")
        .call()
        .content();
    app.as(null, "run-2")
        .advisors(param("engram4j_scope", MemoryScope.shared("team")))
        .user("The staging database moves to port 7654 in May.")
        .call()
        .content();

    app.as("ann", "run-3")
        .advisors(
            param("engram4j_agent_id", "coding").andThen(param("engram4j_shared_spaces", "team")))
        .user(question)
        .call()
        .content();

    assertThat(provider.last().lastText()).contains("7654").doesNotContain("6543");
  }

  private static Authentication signedIn(String name) {
    return UsernamePasswordAuthenticationToken.authenticated(name, null, List.of());
  }
}
