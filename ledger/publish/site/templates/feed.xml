<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>{{ site.address("feed.xml") or "urn:vendor-ledger:" ~ feed_id }}</id>
  <title>{{ site.title }}</title>
  <subtitle>{{ site.description }}</subtitle>
  <updated>{{ news[0].entry.recorded_at if news else "1970-01-01T00:00:00Z" }}</updated>
  <link rel="self" href="{{ site.address('feed.xml') or 'feed.xml' }}"/>
  <link href="{{ site.address('index.html') or 'index.html' }}"/>
{% for event in news %}
  <entry>
    <id>urn:sha256:{{ event.entry.id }}</id>
    <title type="text">{{ "[retracted] " if event.retraction }}{% if event.entry.about %}{{ event.entry.about }}: {% endif %}{{ event.summary }}</title>
    <summary type="text">{% if event.entry.claim in ROWS %}{{ VOICES[ROWS[event.entry.claim].voice] }}: {% endif %}{{ event.entry.says or event.summary }}{% if event.entry.basis %} ({{ event.entry.basis }}{{ "; rule edited" if event.entry.rule_edited }}){% endif %}</summary>
    <updated>{{ event.entry.recorded_at }}</updated>
    <author><name>{{ event.entry.actor }}</name></author>
    <link href="{{ site.address(event.path) or event.path }}"/>
  </entry>
{% endfor %}
</feed>
