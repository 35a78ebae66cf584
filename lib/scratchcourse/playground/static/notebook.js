// Connects the view to a kernel. See widget.py.
import { View } from "./view.mjs";

export default {
  render({ model, el }) {
    const resolvers = new Map();
    function sendRequest(request) {
      // Every view of this widget receives every response, so each request has an id.
      const id = Math.random();
      model.send({ id, request });
      return new Promise((resolve) => resolvers.set(id, resolve));
    }
    el.classList.add("playground");
    el.dataset.lmSuppressShortcuts = ""; // or JupyterLab takes the plot's keys as commands
    const view = new View(el, model.get("options"), sendRequest);
    function handleMessage({ id, snapshot }) {
      if (resolvers.has(id)) resolvers.get(id)(snapshot);
      else view.render(snapshot);
      resolvers.delete(id);
    }
    model.on("msg:custom", handleMessage);
    view.send({});
    return () => {
      model.off("msg:custom", handleMessage);
      view.close();
    };
  },
};
