// The bundler defines ROUTES. `state` is what the server rendered the first page from, if it did.
import { createRouter } from "vue-router";

async function get(path) {
  const reply = await fetch(path);
  if (!reply.ok) throw new Error(reply.status === 404 ? "Not found." : "Something went wrong.");
  return reply.json();
}

const List = {
  inject: ["state"],
  data() {
    const page = Number(this.$route.params.page ?? 1);
    return { items: [], more: false, error: "", page, button: ROUTES === "history", ...this.state[this.$route.path] };
  },
  mounted() {
    document.title = "The Valley Post";
    if (!this.items.length) this.load(this.page);
  },
  methods: {
    async load(page) {
      try {
        const { items, more } = await get(`/api/articles?page=${page}`);
        Object.assign(this, { items: [...this.items, ...items], more, page, error: "" });
      } catch (error) {
        this.error = error.message;
      }
    },
  },
  template: `
    <section>
      <h1>Latest stories</h1>
      <ul>
        <li v-for="item in items" :key="item.slug">
          <router-link :to="'/stories/' + item.slug">{{ item.title }}</router-link>
          <time :datetime="item.published">{{ item.published.slice(0, 10) }}</time>
        </li>
      </ul>
      <p v-if="error">{{ error }}</p>
      <button v-if="more && button" @click="load(page + 1)">Load more</button>
      <router-link v-else-if="more" :to="'/page/' + (page + 1)">Older stories</router-link>
    </section>`,
};

const Story = {
  inject: ["state"],
  data() {
    return { story: this.state[this.$route.path], error: "" };
  },
  async mounted() {
    try {
      this.story = await get(`/api/articles/${this.$route.params.slug}`);
      document.title = this.story.title;
    } catch (error) {
      this.error = error.message;
    }
  },
  template: `
    <article>
      <header v-if="story">
        <h1>{{ story.title }}</h1>
        <p class="byline">
          By <span class="author">{{ story.authors.join(", ") }}</span>,
          <time :datetime="story.published">{{ story.published.slice(0, 10) }}</time>
        </p>
      </header>
      <div v-if="story?.paragraphs"><p v-for="text in story.paragraphs">{{ text }}</p></div>
      <div v-else>
        <p v-if="story?.lead">{{ story.lead }}</p>
        <p>{{ error || "Loading…" }}</p>
      </div>
    </article>`,
};

const Layout = {
  template: `
    <header><nav><router-link to="/">The Valley Post</router-link></nav></header>
    <main><router-view :key="$route.path" /></main>
    <footer>
      © The Valley Post. <a href="mailto:desk@example.invalid">Write to us</a> or <a href="tel:+441632960000">call</a>.
    </footer>`,
};

export function build(create, history, state) {
  const routes = [
    { path: "/", component: List },
    { path: "/page/:page", component: List },
    { path: "/stories/:slug", component: Story },
    { path: "/:rest(.*)", component: { template: "<p>Not found.</p>" } },
  ];
  const router = createRouter({ history, routes });
  return { app: create(Layout).use(router).provide("state", state), router };
}
