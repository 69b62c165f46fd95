package dev.joingate.probes.credentials;

import com.google.gson.Gson;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.nodes.Tag;
import org.snakeyaml.engine.v2.resolver.ScalarResolver;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Parses YAML or JSON. The parsers' own messages quote the text, so they are never passed on. */
final class Documents {
  static final String FIX = "copy it again, or write one with: kubectl config view --raw --minify";

  private Documents() {}

  static Map<?, ?> parse(Content content) {
    String text = content.text();
    Object document;
    try {
      document =
          text.stripLeading().startsWith("{")
              ? new Gson().fromJson(text, Object.class)
              : yaml(text);
    } catch (MarkedYamlEngineException e) {
      String where = e.getProblemMark().map(mark -> " at line " + (mark.getLine() + 1)).orElse("");
      throw content.bad("is not valid YAML" + where, FIX);
    } catch (RuntimeException e) {
      throw content.bad("is not valid YAML or JSON", FIX);
    } catch (StackOverflowError e) {
      throw content.bad("is nested too deeply to be a kubeconfig", FIX);
    }
    if (document instanceof Map<?, ?> map) {
      return map;
    }
    throw content.bad("is not a kubeconfig", FIX);
  }

  /** The first document, as kubectl takes it. */
  private static @Nullable Object yaml(String text) {
    LoadSettings settings =
        LoadSettings.builder().setSchema(new TextSchema()).setMaxAliasesForCollections(16).build();
    Iterator<Object> documents = new Load(settings).loadAllFromString(text).iterator();
    return documents.hasNext() ? documents.next() : null;
  }

  /** Keeps a token or a name such as 007 as it is written. */
  private static final class TextSchema extends CoreSchema {
    private static final Set<Tag> TYPED = Set.of(Tag.INT, Tag.FLOAT, Tag.BOOL);

    @Override
    public ScalarResolver getScalarResolver() {
      ScalarResolver core = super.getScalarResolver();
      return (value, implicit) -> {
        Tag tag = core.resolve(value, implicit);
        return TYPED.contains(tag) ? Tag.STR : tag;
      };
    }
  }
}
