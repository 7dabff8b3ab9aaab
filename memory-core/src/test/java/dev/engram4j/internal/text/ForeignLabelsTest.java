package dev.engram4j.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ForeignLabelsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "Mein Kennwort lautet %s.",
        "Mein Passwort für das Büro lautet: %s",
        "Das WLAN-Kennwort ist jetzt %s und bleibt so.",
        "Mon mot de passe c'est %s",
        "La contraseña del banco es %s.",
        "Minha senha é %s",
        "La mia password è %s",
        "Mijn wachtwoord is %s",
        "Lösenordet är %s",
        "Moje hasło to %s",
        "Пароль от почты — %s",
        "我的密码是%s，请记住",
        "パスワードは%sです。"
      })
  void aPasswordIsRedactedInOtherLanguages(String text) {
    for (String password : new String[] {"Tulpe-77x", "sonnenblume"}) {
      assertThat(Secrets.redact(text.formatted(password))).isEqualTo(text.formatted(Secrets.MARK));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Meine PIN lautet %s.", "Die Geheimzahl ist %s", "Mijn pincode is %s"})
  void soIsAPin(String text) {
    assertThat(Secrets.redact(text.formatted("4821"))).isEqualTo(text.formatted(Secrets.MARK));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Ich habe mein Kennwort vergessen.",
        "Mein Kennwort ist abgelaufen.",
        "Das Passwort ist nicht sicher genug.",
        "Mi contraseña es incorrecta.",
        "Mijn wachtwoord is verlopen.",
        "我的密码是什么来着？",
        "I changed my password on Monday.",
        "I keep the password on paper."
      })
  void talkAboutAPasswordStays(String text) {
    assertThat(Secrets.redact(text)).isEqualTo(text);
  }
}
