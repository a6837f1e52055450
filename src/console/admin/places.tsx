/** A place is the server (''), a project ('shop') or a stack ('shop/prod'). */
import { NativeSelect } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Project, Stack } from '../../server/stacks/schemas.js';
import { stackApi } from '../addresses.js';
import { useAddressState } from '../shared/address-state.js';

/** What every part is given. */
export interface PartProps {
  /** The places that the person administers, the widest first. */
  readonly places: readonly string[];
  readonly projects: readonly Project[];
  readonly stacks: readonly Stack[];
  /** The name in the address of a screen about one item. */
  readonly item?: string;
}

interface Scope {
  readonly project?: string;
  readonly stack?: string;
}

export const placeOf = ({ project, stack }: Scope): string => [project, stack].filter(Boolean).join('/');
export const placeOfStack = ({ project, name }: Stack): string => `${project}/${name}`;

export function scopeOf(place: string): Scope {
  const [project, stack] = place.split('/');
  return { project: project || undefined, stack };
}

export function apiOf(place: string): string {
  const { project, stack } = scopeOf(place);
  if (project === undefined) return '/api';
  return stack === undefined ? `/api/projects/${encodeURIComponent(project)}` : stackApi({ project, stack });
}

export function placeInWords(place: string): string {
  return place ? `the ${place.includes('/') ? 'stack' : 'project'} ${place}` : 'the whole server';
}

export const placeChoices = (places: readonly string[]): { value: string; label: string }[] =>
  places.map((value) => ({ value, label: placeInWords(value).replace('the', 'The') }));

/** The place that the address names, and the field that chooses another. */
export function usePlace(places: readonly string[], label: string): [string, ReactNode] {
  const [named, choose] = useAddressState('in');
  const place = places.includes(named) ? named : (places[0] ?? '');
  return [
    place,
    <NativeSelect
      key="place"
      label={label}
      data={placeChoices(places)}
      value={place}
      maw={360}
      onChange={({ target }) => choose(target.value)}
    />,
  ];
}
