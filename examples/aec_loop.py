"""A plain PettingZoo loop: three random players, one game."""

from boardgame_envs import trash_pandas_v0

env = trash_pandas_v0.env(render_mode="ansi", random_trash=True)
env.reset(seed=0)
for seat, agent in enumerate(env.agents):
    env.action_space(agent).seed(seat)

for agent in env.agent_iter():
    observation, reward, terminated, truncated, info = env.last()
    if terminated or truncated:
        print(f"{agent} ends with {reward:+.0f}")
        env.step(None)
    else:
        env.step(env.action_space(agent).sample(observation["action_mask"]))

print(env.render())
env.close()
