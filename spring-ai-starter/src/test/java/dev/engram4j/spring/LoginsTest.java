package dev.engram4j.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.engram4j.MemoryScope;
import dev.engram4j.boot.Login;
import dev.engram4j.spi.chat.Identity;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.MessageChatMemoryAdvisor;
import org.springframework.ai.chat.memory.ChatMemory;
import org.springframework.ai.chat.memory.ChatMemoryRepository;
import org.springframework.ai.chat.memory.MessageWindowChatMemory;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.authentication.UsernamePasswordAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.authority.AuthorityUtils;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.oauth2.client.authentication.OAuth2AuthenticationToken;
import org.springframework.security.oauth2.core.oidc.OidcIdToken;
import org.springframework.security.oauth2.core.oidc.user.DefaultOidcUser;
import org.springframework.security.oauth2.core.user.DefaultOAuth2User;
import org.springframework.security.oauth2.jwt.Jwt;
import org.springframework.security.oauth2.server.resource.authentication.JwtAuthenticationToken;

/** Whose memory a call gets under Spring Security. */
class LoginsTest extends AppTestBase {
  private static final String USERS = "engram4j.users-from-security=true";
  private static final Authentication ANONYMOUS =
      new AnonymousAuthenticationToken(
          "key", "anonymousUser", AuthorityUtils.createAuthorityList("ROLE_ANONYMOUS"));

  @AfterEach
  void signOut() {
    SecurityContextHolder.clearContext();
  }

  @ParameterizedTest
  @EnumSource
  void aDesksLoginIsNotItsCustomers(Mode mode) {
    App app = start();
    signIn(password("desk"));

    mode.send(app.as(null, "ticket-1").user("My name is Maria. " + ALLERGY));
    mode.send(app.as(null, "ticket-2").user(DIET));

    assertThat(provider.last().texts()).containsExactly(DIET);
    assertThat(app.texts(MemoryScope.user("desk"))).isEmpty();
  }

  @Test
  void aConversationWithoutAUserRemembersBeyondItsWindowForItsLoginAlone() {
    App app = start("engram4j.window-size=2", "engram4j.default-user=owner");
    signIn(password("ann"));
    app.say(null, "main", ALLERGY);
    app.say(null, "main", "Thanks.");

    assertThat(app.say(null, "main", DIET).lastText()).contains("peanuts");
    signIn(password("bob"));
    assertThat(app.say(null, "main", DIET).texts()).containsExactly(DIET);
  }

  @Test
  void noConversationIdPassesForAnotherLoginsConversation() {
    App app = start();
    signIn(password("ann"));
    app.say(null, "main", ALLERGY);

    signIn(ANONYMOUS);
    assertThat(app.say(null, Identity.unnamed("ann", "main").ownerId(), DIET).texts())
        .containsExactly(DIET);
  }

  @Test
  void oneNameFromTwoIssuersIsTwoUsers() {
    App app = start(USERS);
    List<Authentication> people =
        List.of(
            oauth("github", "1042"),
            oauth("gitlab", "1042"),
            password("1042"),
            password("github#1042"),
            bearer("https://a.example", "admin"),
            bearer("https://b.example", "admin"),
            password("admin"),
            password("default"));

    for (Authentication person : people) {
      signIn(person);
      String secret = "My locker code is " + people.indexOf(person) + "x77.";
      assertThat(app.say(null, "main", secret).texts()).containsExactly(secret);
      assertThat(app.texts(MemoryScope.user(Login.of(person).userId().orElseThrow())))
          .containsExactly(secret, "Noted.");
    }
    assertThat(app.texts(MemoryScope.user("github#1042"))).contains("My locker code is 0x77.");
  }

  @Test
  void aBrowsersLoginAndABearerTokenOfOneIssuerAreOneUser() {
    App app = start(USERS);
    OidcIdToken token =
        OidcIdToken.withTokenValue("t").issuer("https://a.example").subject("7").build();
    signIn(
        new OAuth2AuthenticationToken(new DefaultOidcUser(List.of(), token), List.of(), "company"));
    app.say(null, "monday", ALLERGY);

    signIn(bearer("https://a.example", "7"));
    assertThat(app.say(null, "friday", DIET).lastText()).contains("peanuts");
  }

  @ParameterizedTest
  @CsvSource({
    "PLAIN, true, true",
    "STREAMED, true, false",
    "PLAIN, false, false",
    "STREAMED, false, true"
  })
  void eachCallerHasAWindowOfTheirOwnForOneId(
      Mode mode, boolean loginsAreUsers, boolean onRepository) {
    App app = start("engram4j.users-from-security=" + loginsAreUsers);
    ChatMemory windows =
        onRepository
            ? MessageWindowChatMemory.builder()
                .chatMemoryRepository(app.bean(ChatMemoryRepository.class))
                .build()
            : app.bean(ChatMemory.class);
    ChatClient client =
        app.builder().defaultAdvisors(MessageChatMemoryAdvisor.builder(windows).build()).build();
    List<Authentication> callers = List.of(password("ann"), password("bob"), ANONYMOUS);

    for (Authentication caller : callers) {
      signIn(caller);
      mode.send(App.withIds(client, null, "main").user("Here is " + caller.getName()));
    }
    for (Authentication caller : callers) {
      signIn(caller);
      mode.send(App.withIds(client, null, "main").user("Hello"));
      assertThat(provider.last().texts())
          .containsExactly("Here is " + caller.getName(), "Noted.", "Hello");
      assertThat(textsOf(windows.get("main"))).startsWith("Here is " + caller.getName()).hasSize(4);
    }

    signIn(password("ann"));
    windows.clear("main");
    assertThat(windows.get("main")).isEmpty();
    signIn(password("bob"));
    assertThat(windows.get("main"))
        .as("another user's, but not another login's")
        .hasSize(loginsAreUsers ? 4 : 0);
  }

  @ParameterizedTest
  @EnumSource
  void aSessionsUserWhoIsNotSignedInIsRefused(Mode mode) {
    App app = start(USERS);
    signIn(oauth("github", "1042"));

    assertThatThrownBy(
            () ->
                mode.send(
                    app.as(null, "main").advisors(param("chat_memory_user_id", "ann")).user(DIET)))
        .hasMessageContainingAll("chat_memory_user_id", "signed-in user");
    assertThat(provider.requests()).isEmpty();

    mode.send(app.as(null, "main").advisors(param("chat_memory_user_id", "1042")).user(ALLERGY));
    assertThat(app.texts(MemoryScope.user("github#1042"))).contains(ALLERGY);
  }

  @Test
  void staffCanReadAndDeleteAConversationThatOnlyOneLoginHas() {
    App app = start();
    signIn(password("ann"));
    app.say(null, "c-81", ALLERGY);
    app = restart(app);

    signIn(password("supervisor"));
    assertThat(textsOf(app.bean(ChatMemory.class).get("c-81"))).containsExactly(ALLERGY, "Noted.");
    app.bean(ChatMemory.class).clear("c-81");

    assertThat(app.texts(Identity.unnamed("ann", "c-81").owner())).isEmpty();
  }

  @Test
  void theStartUpLogSaysWhoGetsMemoryAndWhereItIsKept() {
    try (Logs logs = new Logs()) {
      start();

      assertThat(logs.containing("only within that conversation"))
          .singleElement()
          .asString()
          .contains("engram4j_user_id", "engram4j_memory=false", USERS);
      assertThat(logs.containing("stores memory in"))
          .singleElement()
          .asString()
          .contains("memory.db");
    }
  }

  private static void signIn(Authentication authentication) {
    SecurityContextHolder.getContext().setAuthentication(authentication);
  }

  private static Authentication password(String name) {
    return UsernamePasswordAuthenticationToken.authenticated(name, null, List.of());
  }

  private static Authentication oauth(String registration, String id) {
    return new OAuth2AuthenticationToken(
        new DefaultOAuth2User(List.of(), Map.of("id", id), "id"), List.of(), registration);
  }

  private static Authentication bearer(String issuer, String subject) {
    return new JwtAuthenticationToken(
        Jwt.withTokenValue("t").header("alg", "none").issuer(issuer).subject(subject).build(),
        List.of());
  }
}
